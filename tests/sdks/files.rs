//! Which files `codegen` writes, removes and leaves alone.

use serde_json::json;

use crate::cases::{write_remote_skill, write_skill};
use crate::support::Scratch;

const CONFIG: &str = "codegen:\n  typescript: {out: sdk}\n";

fn two_skills() -> Scratch {
    let scratch = Scratch::new();
    write_remote_skill(&scratch, "weather", json!({"version": "0.3.1"}));
    write_remote_skill(&scratch, "stocks", json!({}));
    scratch
}

fn generated(config: &str) -> Scratch {
    let scratch = two_skills();
    scratch.write("deploy.yaml", config).run(&["codegen"]).exits(0);
    scratch.commit();
    scratch
}

#[test]
fn with_no_configuration_everything_goes_where_git_does_not_look() {
    let scratch = two_skills();
    scratch.commit();
    scratch.run(&["codegen", "--check"]).exits(0).says("no SDK is committed");
    assert!(!scratch.root.join(".skillquay").exists());
    scratch.run(&["codegen"]).exits(0).says(".skillquay/sdk/python: 2 skills");
    assert!(
        scratch.read(".skillquay/sdk/rust/src/skills/weather.rs").contains("/skills/weather@0.3/execute")
    );
    assert_eq!(scratch.git(&["status", "--porcelain"]), "");
    scratch.run(&["codegen", "--check"]).exits(0).says("up to date");
}

#[test]
fn a_change_to_one_skill_leaves_the_others_alone() {
    let scratch = generated(CONFIG);
    write_remote_skill(&scratch, "stocks", json!({"input": {"properties": {"symbol": {"type": "string"}}}}));
    scratch
        .run(&["codegen", "--check"])
        .exits(1)
        .says("sdk/src/skills/stocks.ts")
        .says("run `skillquay codegen`");
    assert_eq!(scratch.git(&["diff", "--name-only", "sdk"]), "");
    scratch.run(&["codegen"]).exits(0).says("1 file written");
    assert_eq!(scratch.git(&["diff", "--name-only", "sdk"]), "sdk/src/skills/stocks.ts");
}

#[test]
fn ship_renders_only_what_changed_and_misses_nothing() {
    let scratch = two_skills();
    scratch.run(&["ship"]).exits(0);
    // The first leaves the packages' own files as they are. The others add a type, and change a comment.
    for change in [
        json!({"input": {"properties": {"days": {"type": "integer"}}}}),
        json!({"input": {"properties": {"unit": {"enum": ["C", "F"]}}}}),
        json!({"description": "Quotes a share."}),
    ] {
        write_remote_skill(&scratch, "stocks", change);
        scratch.run(&["ship"]).exits(0);
        scratch.run(&["codegen", "--check"]).exits(0).says("python: 2 skills, up to date");
    }
}

#[test]
fn a_checkout_with_crlf_is_up_to_date_and_an_edit_is_not() {
    let scratch = generated(CONFIG);
    let index = scratch.read("sdk/src/index.ts");
    scratch.write("sdk/src/index.ts", index.replace('\n', "\r\n")).run(&["codegen", "--check"]).exits(0);
    scratch.write("sdk/src/index.ts", format!("{index}// mine\n")).run(&["codegen", "--check"]).exits(1);
    scratch.run(&["codegen"]).exits(0);
    assert_eq!(scratch.read("sdk/src/index.ts"), index);
}

#[test]
fn a_removed_skills_module_goes_and_a_users_own_stays() {
    let scratch = generated(CONFIG);
    scratch.write("sdk/src/skills/mine.ts", "export {};\n").git(&["rm", "-r", "--quiet", "skills/stocks"]);
    scratch.run(&["codegen"]).exits(0).says("1 removed");
    assert!(!scratch.root.join("sdk/src/skills/stocks.ts").exists());
    assert_eq!(scratch.read("sdk/src/skills/mine.ts"), "export {};\n");
}

#[test]
fn no_sdk_is_started_for_no_skills_but_one_is_emptied() {
    let scratch = generated(CONFIG);
    scratch.git(&["rm", "-r", "--quiet", "skills"]);
    scratch.run(&["codegen"]).exits(0).says("2 removed");
    scratch.git(&["rm", "-r", "--force", "--quiet", "sdk"]);
    scratch.run(&["codegen"]).exits(0);
    assert!(!scratch.root.join("sdk").exists());
}

#[test]
fn a_file_in_the_way_stops_the_run_before_it_writes() {
    for (language, file) in [("typescript", "out/package.json"), ("openai", "out/openai.json")] {
        let scratch = two_skills();
        let outcome = scratch.write(file, "[]").run(&["codegen", "--lang", language, "--out", "out"]);
        outcome.exits(1).says(file).says("was not written by `codegen`");
        assert_eq!(scratch.read(file), "[]");
        assert_eq!(scratch.root.join("out").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_tool_list_has_no_marker_but_can_be_updated() {
    let scratch = generated("codegen:\n  openai: {out: tools.json}\n");
    write_remote_skill(&scratch, "news", json!({}));
    scratch.run(&["codegen"]).exits(0);
    assert!(scratch.read("tools.json").contains("\"news\""));
}

#[test]
fn broken_skills_are_named_and_the_rest_generated() {
    let scratch = two_skills();
    write_skill(&scratch, "typo", json!({"input": {"type": "text"}}));
    write_skill(&scratch, "copy", json!({"name": "stocks"}));
    let outcome = scratch.write("deploy.yaml", CONFIG).run(&["codegen"]).exits(1);
    outcome.says("`typo` is left out").says("`stocks` is left out").says("sdk: 1 skill,");
    assert!(scratch.read("sdk/src/index.ts").contains("weather"));
}

#[test]
fn the_package_and_the_call_path_can_be_set() {
    let scratch =
        generated("codegen:\n  python: {out: py, package: acme-skills, call-path: '/skill/{name}'}\n");
    assert!(scratch.read("py/acme_skills/_client.py").contains("\"/skill/weather\""));
}

#[test]
fn bad_settings_are_explained() {
    let scratch = two_skills();
    for (setting, said) in [
        ("typescrpt: {}", "write `typescript`"),
        ("rust: {out: ../elsewhere}", "outside the repository"),
        ("rust: {out: .git/hooks}", "outside the repository"),
        ("rust: {package: 'a\"b'}", "cannot name a rust package"),
        ("rust: {call-path: '/run/{skill}'}", "cannot be a `call-path`"),
    ] {
        scratch
            .write("deploy.yaml", format!("codegen:\n  {setting}\n"))
            .run(&["codegen"])
            .exits(2)
            .says(said);
    }
}

#[test]
fn a_repositorys_own_template_replaces_ours() {
    let scratch = generated(CONFIG);
    let template = "templates/typescript/index.ts.hbs";
    scratch
        .write(template, "{{#each skills}}// {{function}} {{version}}\r\n{{/each}}")
        .run(&["codegen"])
        .exits(0);
    assert!(scratch.read("sdk/src/index.ts").ends_with("Do not edit.\n// stocks 1\n// weather 0.3\n"));
    assert_eq!(scratch.git(&["diff", "--name-only"]), "sdk/src/index.ts");
    scratch.write(template, "{{skils}}").run(&["codegen"]).exits(2).says(template).says("skils");
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_out_of_the_repository() {
    use std::os::unix::fs::symlink;

    let scratch = two_skills();
    symlink(scratch.outer.path(), scratch.root.join("sdk")).unwrap();
    scratch.write("deploy.yaml", CONFIG).run(&["codegen"]).exits(2).says("outside the repository");

    scratch.write("../private", "text").write("templates/rust/.keep", "");
    symlink(scratch.outer.path().join("private"), scratch.root.join("templates/rust/lib.rs.hbs")).unwrap();
    scratch.run(&["codegen", "--lang", "rust"]).exits(2).says("leads outside the repository");
}

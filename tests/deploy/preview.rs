//! `local`, and other environments that take the work tree as it stands.

use serde_json::json;

use crate::support::Scratch;
use crate::team::{NOTHING, SHIP, Team, handler, ids};

#[test]
fn a_plain_ship_leaves_git_as_it_was() {
    let scratch = Scratch::with_example_skills();
    scratch.commit();
    scratch.run(&["ship"]).exits(0).says("to local (revision 1)").says("skillquay serve");
    assert_eq!([scratch.git(&["status", "--porcelain"]), scratch.git(&["tag"])], ["", ""]);
    assert!(scratch.root.join(".skillquay/sdk/typescript/src/index.ts").exists());
    let listed = scratch.report(&["list"])["skills"].as_array().unwrap().len();
    assert_eq!(ids(&scratch.report(&["status"])["skills"]).len(), listed);
    scratch.run(&["ship"]).exits(0).says("Nothing changed in local (revision 1)");
}

#[test]
fn the_sdks_are_generated_again_whenever_they_would_differ() {
    const MODULE: &str = ".skillquay/sdk/typescript/src/skills/clock.ts";
    let scratch = Scratch::new();
    let generates = || scratch.report(&["ship"]).get("generated").is_some();
    scratch.write("skills/clock/handler.py", handler("", "noon"));
    scratch.write("skills/other/handler.py", handler("", "noon"));
    assert!(generates());
    scratch.write("skills/clock/handler.py", handler("", "midnight"));
    assert!(!generates());

    scratch.write("skills/clock/handler.py", handler("zone: str", "midnight"));
    assert!(generates() && scratch.read(MODULE).contains("zone"));
    scratch
        .run(&["codegen", "--check", "--out", &scratch.root.join(".skillquay/sdk").to_string_lossy()])
        .exits(0);
    scratch.write(MODULE, scratch.read(MODULE).replace("zone", "edited"));
    assert!(generates() && scratch.read(MODULE).contains("zone"));
    std::fs::remove_file(scratch.root.join(".skillquay/sdk/python/pyproject.toml")).unwrap();
    assert!(generates());
    scratch.write("templates/typescript/skill.ts.hbs", "// Our own.\n");
    assert!(generates() && scratch.read(MODULE).contains("Our own"));
    scratch.write("deploy.yaml", "codegen: {typescript: {package: other}}\n");
    assert!(generates());
}

#[test]
fn it_works_without_git_and_goes_on_working_with_it() {
    let scratch = Scratch::without_git();
    scratch.write("skills/clock/handler.py", handler("", "noon"));
    let first = ids(&scratch.report(&["ship"])["registered"]);
    assert!(first[0].starts_with("clock@1.0.0+dev."), "{first:?}");

    scratch.git(&["init", "--quiet"]);
    scratch.git(&["remote", "add", "origin", "elsewhere.git"]);
    scratch.write("skills/clock/handler.py", handler("", "midnight"));
    scratch.run(&["ship"]).exits(0);
    let live = ids(&scratch.report(&["status"])["skills"]);
    assert!(live.len() == 1 && live != first, "{live:?}");

    scratch.write("skills/clock/handler.py", handler("", "noon"));
    assert_eq!(ids(&scratch.report(&["ship"])["registered"]), first);
}

#[test]
fn a_broken_skill_keeps_its_last_state_and_a_deleted_one_leaves() {
    let team = Team::new();
    team.skill("clock", "", "noon").skill("weather", "", "sun").ship();
    assert_eq!(ids(&team.json(&["ship"], 0)["registered"]), ["clock@1.0.0", "weather@1.0.0"]);
    let report = team.skill("clock", ",,", "broken").remove("weather").json(&["ship"], 1);
    assert_eq!(
        (ids(&report["retired"]), &report["errors"][0]["skill"]),
        (vec!["weather@1.0.0".into()], &json!("clock"))
    );
    assert_eq!(ids(&team.json(&["status"], 0)["skills"]), ["clock@1.0.0"]);
}

#[test]
fn any_environment_can_preview_a_branch() {
    let team = Team::new();
    team.configure("preview: true").skill("clock", "", "noon").merge();
    team.git(&["switch", "--quiet", "--create", "feature"]);
    team.skill("weather", "", "sun").run(&SHIP).exits(0).says("weather 1.0.0+dev.");
    assert_eq!(team.remote_tags(), NOTHING);
    team.run(&["release"]).exits(2).says("is a preview");
}

#[test]
fn a_skill_whose_name_cannot_be_read_keeps_its_last_state() {
    let scratch = Scratch::without_git();
    scratch.write("skills/folder/handler.py", handler("", "noon"));
    scratch.write("skills/folder/skill.yaml", "name: clock\n").run(&["ship"]).exits(0);
    scratch.write("skills/folder/skill.yaml", "name: [\n").run(&["ship"]).exits(1);
    assert_eq!(scratch.report(&["status"])["skills"][0]["name"], "clock");
}

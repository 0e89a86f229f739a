//! `init`, and the files around the code: workflows, editor schemas, the crates' order, the manual's links.

mod support;

use std::path::Path;

use serde_json::Value;
use skillquay_model::File;
use skillquay_schema::Validator;
use support::{BINARY, Outcome, PROJECT, Scratch, isolated};

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(PROJECT).join(path)).unwrap()
}

fn parse(path: &str) -> Value {
    skillquay_repo::parse(&File::new(path, read(path))).unwrap()
}

#[test]
fn workflows_pass_actionlint_and_zizmor() {
    let repo = Scratch::new();
    repo.run(&["init"]).exits(0);
    for root in [repo.root.as_path(), Path::new(PROJECT)] {
        Outcome::of(&mut isolated("actionlint", root)).exits(0);
        Outcome::of(isolated("zizmor", root).args(["--offline", ".github"])).exits(0);
    }
    assert!(read("action.yml").contains(concat!("default: v", env!("CARGO_PKG_VERSION"), "\n")));
}

#[test]
fn init_overwrites_nothing_and_follows_the_default_branch() {
    let repo = Scratch::new();
    repo.git(&["switch", "--quiet", "--create", "trunk"]);
    repo.write(".github/workflows/skills-check.yml", "mine");
    repo.run(&["init"]).exits(0).says("Kept .github/workflows/skills-check.yml");
    assert_eq!(repo.read(".github/workflows/skills-check.yml"), "mine");
    assert!(repo.read(".github/workflows/skills-ship.yml").contains(r#"branches: ["trunk"]"#));
    repo.run(&["new", "greet"]).exits(0);
    repo.run(&["ship"]).exits(0);
    repo.commit();
    repo.run(&["codegen", "--check"]).exits(0);
    repo.run(&["ship", "--env", "production"]).exits(0);
    assert_eq!(repo.git(&["tag"]), "greet@1.0.0");
}

#[test]
fn instruction_skills_alone_need_no_sdk() {
    let repo = Scratch::new();
    repo.run(&["init"]).exits(0);
    repo.run(&["new", "notes", "--lang", "markdown"]).exits(0);
    repo.run(&["ship"]).exits(0);
    assert!(!repo.root.join("sdk").exists());
    repo.run(&["codegen", "--check"]).exits(0).says("no skill is callable");
}

#[test]
fn the_xtask_alias_runs_skillquay() {
    let repo = Scratch::with_example_skills();
    repo.run(&["init", "--xtask"]).exits(0);
    let path =
        format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
    Outcome::of(isolated("cargo", &repo.root).args(["xtask", "list"]).env("PATH", path))
        .exits(0)
        .says("text_diff");
}

#[test]
fn the_example_skills_ship_and_pass_their_cases_without_touching_git() {
    let repo = Scratch::with_example_skills();
    repo.write("deploy.yaml", read("deploy.yaml")).commit();
    assert_eq!(repo.findings(), [""; 0]);
    repo.run(&["codegen", "--check"]).exits(0);
    repo.run(&["ship"]).exits(0);
    repo.run(&["test"]).exits(0);
    assert_eq!(repo.git(&["status", "--short"]) + &repo.git(&["tag"]), "");
}

#[test]
fn the_editor_schemas_accept_real_files_and_know_every_setting() {
    let (deploy, skill) = (parse("schemas/deploy.schema.json"), parse("schemas/skill.schema.json"));
    for (schema, path) in [
        (&deploy, "deploy.yaml"),
        (&deploy, "templates/init/deploy.yaml"),
        (&skill, "skills/csv/summary/skill.yaml"),
        (&skill, "skills/time/convert/skill.yaml"),
    ] {
        assert_eq!(Validator::new(schema).unwrap().explain(&parse(path)), None, "{path}");
    }
    // The error for an unknown key lists the known ones.
    let repo = Scratch::without_git();
    for (setting, pointer) in [
        ("zzz: 1", ""),
        ("policy: {zzz: 1}", "/properties/policy"),
        ("codegen: {rust: {zzz: 1}}", "/properties/codegen/additionalProperties"),
        ("environments: {a: {zzz: 1}}", "/$defs/environment"),
        ("environments: {a: {limits: {b: {zzz: 1}}}}", "/$defs/limits"),
    ] {
        let keys: Vec<_> =
            deploy.pointer(pointer).unwrap()["properties"].as_object().unwrap().keys().cloned().collect();
        repo.write("deploy.yaml", setting)
            .run(&["list"])
            .exits(2)
            .says(&format!("one of `{}`\n", keys.join("`, `")));
    }
}

#[test]
fn a_crate_depends_only_on_those_above_it_in_the_architecture() {
    let page = read("docs/architecture.md");
    let order: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    assert_eq!(order.len(), Path::new(PROJECT).join("crates").read_dir().unwrap().count());
    for (position, name) in order.iter().enumerate() {
        let manifest = read(&format!("crates/{name}/Cargo.toml"));
        for dependency in
            manifest.lines().filter_map(|line| line.strip_prefix("skillquay-")?.split('.').next())
        {
            assert!(order[..position].contains(&dependency), "{name} depends on {dependency}");
        }
    }
}

#[test]
fn the_manual_has_no_broken_link_and_the_readme_lists_every_page() {
    let pages = Path::new(PROJECT).join("docs").read_dir().unwrap();
    let pages = pages
        .map(|page| format!("docs/{}", page.unwrap().file_name().display()))
        .filter(|page| page.ends_with(".md"));
    for page in pages.chain(["README.md".to_owned()]) {
        assert!(page == "README.md" || read("README.md").contains(&format!("({page})")), "{page}");
        for (link, _) in skillquay_repo::markdown::links(&read(&page)) {
            assert!(Path::new(PROJECT).join(&page).with_file_name(&link).exists(), "{page} links to {link}");
        }
    }
}

#[test]
fn completions_name_the_commands() {
    Scratch::without_git().run(&["completions", "zsh"]).exits(0).says("rollback:");
}

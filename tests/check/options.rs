//! `--base`, `--fix` and `explain`.

use serde_json::{Value, json};

use crate::support::{PROJECT, Scratch};
use crate::{DESCRIPTION, manifest};

#[test]
fn with_a_base_only_changed_skills_are_checked() {
    let scratch = Scratch::new();
    scratch.write("skills/old/skill.json", manifest("old", json!({"description": ""}))).commit();
    let check = || scratch.run(&["check", "--base", "main"]);
    check().exits(0).says("No skill changed since `main`");

    scratch.write("skills/new/skill.json", manifest("new", json!({})));
    check().exits(0).says("Checked 1 skill: no findings");
    scratch.write("skills/new/skill.json", manifest("old", json!({})));
    check().exits(1).says("is also that of the skill in `skills/old/`").says("Checked 1 skill: 1 error.");

    scratch.write("deploy.yaml", "policy: {max-params: 5}\n");
    check().exits(1).says("error[description-missing]");
}

#[test]
fn fix_rewrites_a_stale_schema_but_not_a_restyled_one() {
    let scratch = Scratch::without_git();
    let handler = |parameters| {
        format!("def execute({parameters}) -> str:\n    \"\"\"{DESCRIPTION}\"\"\"\n    return ''\n")
    };
    scratch.write("skills/weather/handler.py", handler("city: str")).run(&["derive"]).exits(0);
    let path = "skills/weather/schema.json";
    let restyled = serde_json::from_str::<Value>(&scratch.read(path)).unwrap().to_string();
    scratch.write(path, &restyled).run(&["check", "--fix"]).exits(0);
    assert_eq!(scratch.read(path), restyled);

    scratch.write("skills/weather/handler.py", handler("city: str, days: int"));
    assert_eq!(scratch.findings(), [format!("error schema-stale {path}:1:1")]);
    scratch.run(&["check", "--fix"]).exits(0).says("no findings; fixed 1 file");
    assert!(scratch.read(path).contains("\"days\""));
}

#[test]
fn explain_prints_a_rule_or_suggests_one() {
    let scratch = Scratch::without_git();
    scratch.run(&["explain", "broken-link"]).exits(0).says("## Why it matters").says("Default: warning");
    scratch.run(&["explain"]).exits(0).says("loose-string");
    scratch.run(&["explain", "broken-links"]).exits(2).says("did you mean `broken-link`?");
}

#[test]
fn rules_page_is_up_to_date() {
    let path = format!("{PROJECT}/docs/rules.md");
    let page = Scratch::without_git().run(&["explain", "--all"]).exits(0).stdout;
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(stored == page, "docs/rules.md is stale; run `UPDATE_DOCS=1 cargo test --test check rules_page`");
}

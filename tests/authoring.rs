//! `new`, `run` and `test`, as an author uses them.

mod support;

use serde_json::json;
use support::{Outcome, Scratch};

fn with_new_skill() -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&["new", "greet", "--lang", "python"]).exits(0).says("skills/greet/handler.py");
    scratch
}

#[test]
fn every_scaffold_passes_check_and_its_own_cases() {
    let scratch = Scratch::without_git();
    for language in ["python", "typescript", "javascript", "rust", "markdown"] {
        scratch.run(&["new", &format!("greet-{language}"), "--lang", language]).exits(0);
    }
    let findings = scratch.findings();
    assert!(matches!(&findings[..], [only] if only.starts_with("warning endpoint-missing")), "{findings:?}");
    scratch.run(&["test"]).exits(0).says("12 cases of 4 skills: 10 passed, 0 failed, 2 skipped");
}

#[test]
fn the_example_skills_pass_their_cases() {
    let report = Scratch::with_example_skills().report(&["test"]);
    assert!(report["failed"] == 0 && report["passed"].as_u64() > Some(10), "{report:#}");
}

#[test]
fn new_overwrites_nothing_and_refuses_bad_names() {
    let scratch = with_new_skill();
    scratch.write("skills/notes/todo.txt", "mine");
    scratch.run(&["new", "Greet"]).exits(2).says("`greet` already exists");
    scratch.run(&["new", "notes"]).exits(2).says("`skills/notes` already exists");
    for name in ["../out", "a b", "9lives", ""] {
        scratch.run(&["new", name]).exits(2).says("cannot be a skill's name");
    }
    assert_eq!(scratch.read("skills/notes/todo.txt"), "mine");
}

#[test]
fn a_repository_overrides_templates_file_by_file() {
    let scratch = Scratch::new();
    scratch.write("deploy.yaml", "skills: [tools]\n").write("tools/README.md", "");
    scratch.write("templates/new/python/handler.py.hbs", "# {{name}} in {{language}}\r\n");
    scratch.write("templates/new/callable/OWNERS.hbs", "platform\n");
    scratch.write("templates/new/callable/skill.yaml.hbs", "");
    let files = ["tools/greet/OWNERS", "tools/greet/handler.py", "tools/greet/tests/cases.yaml"];
    assert_eq!(scratch.report(&["new", "greet"])["files"], json!(files));
    assert_eq!(scratch.read("tools/greet/handler.py"), "# greet in python\n");

    scratch.write("templates/new/python/handler.py.hbs", "{{nmae}}");
    scratch.run(&["new", "other"]).exits(2).says("templates/new/python/handler.py.hbs").says("nmae");
    assert!(!scratch.root.join("tools/other").exists());
}

#[test]
fn run_prints_the_output_and_leaves_git_as_it_was() {
    let scratch = with_new_skill();
    scratch.commit();
    let expected = json!({"message": "Hello, Ada."});
    assert_eq!(scratch.run(&["run", "greet", r#"{"name": "Ada"}"#]).exits(0).json(), expected);
    scratch.write("../input.json", r#"{"name": "Ada"}"#);
    let input = std::fs::File::open(scratch.outer.path().join("input.json")).unwrap();
    assert_eq!(Outcome::of(scratch.command(&["run", "skills/greet", "-"]).stdin(input)).json(), expected);
    assert_eq!(scratch.git(&["status", "--porcelain"]), "");
    assert_eq!(std::fs::read_dir(scratch.root.join(".skillquay/workers")).unwrap().count(), 0);
}

#[test]
fn run_explains_bad_calls() {
    let scratch = with_new_skill();
    scratch.run(&["run", "greet", "{name"]).exits(2).says("not JSON");
    scratch.run(&["run", "great"]).exits(2).says("did you mean `greet`?");
    let refused = scratch.run(&["run", "greet", r#"{"name": 1}"#, "--format", "json"]).exits(1);
    assert_eq!(refused.json()["error"]["code"], "validation_error");
}

#[test]
fn a_dry_run_validates_and_runs_nothing() {
    let scratch = with_new_skill();
    scratch
        .write("skills/greet/handler.py", "def execute(name: str) -> str:\n    raise RuntimeError('ran')\n");
    scratch.run(&["run", "greet", r#"{"name": "Ada"}"#, "--dry-run"]).exits(0);
    scratch.run(&["run", "greet", "--dry-run"]).exits(1).says("`name`");
}

#[test]
fn a_broken_skill_stops_only_itself() {
    let scratch = with_new_skill();
    scratch.run(&["new", "broken"]).exits(0);
    scratch.write("skills/broken/handler.py", "def execute(:\n");
    scratch.run(&["run", "greet", r#"{"name": "Ada"}"#]).exits(0);
    scratch.run(&["run", "broken"]).exits(1).says("syntax-error");
    scratch.run(&["test"]).exits(1).says("syntax-error").says("3 passed");
}

#[test]
fn a_failing_case_names_its_line_and_the_difference() {
    let scratch = with_new_skill();
    let cases = "- {name: wrong, input: {name: A}, output: {message: Hi}}\n\
                 - {input: {name: A}, error: not_found}\n\
                 - {input: {name: A}, ouptut: {}}\n\
                 - {input: {name: A}, error: oops}\n\
                 - {input: {name: A}}\n";
    scratch.write("skills/greet/tests/cases.yaml", cases);
    scratch
        .run(&["test", "greet"])
        .exits(1)
        .says(r#"cases.yaml:1: `output/message` is "Hello, A."; expected "Hi""#)
        .says("cases.yaml:2: expected the error `not_found`")
        .says("cases.yaml:3: `ouptut` is no key")
        .says("cases.yaml:4: \"oops\" is no error code")
        .says("1 passed, 4 failed");
    for unreadable in ["cases: []\n", "- [\n"] {
        scratch.write("skills/greet/tests/cases.yaml", unreadable);
        assert_eq!(scratch.report(&["test"])["failed"], 1);
    }
    std::fs::remove_dir_all(scratch.root.join("skills/greet/tests")).unwrap();
    scratch.run(&["test", "greet"]).exits(2).says("has no example cases");
    scratch.run(&["test"]).exits(0).says("No skill has example cases");
}

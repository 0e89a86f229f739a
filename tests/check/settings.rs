//! Severities, policy and suppressions.

use crate::support::Scratch;
use crate::{DESCRIPTION, instructions, manifest, with_names};

#[test]
fn severities_are_set_per_rule_and_per_skill() {
    let scratch = Scratch::without_git();
    for name in ["a", "b", "c"] {
        scratch.write(&format!("skills/{name}/skill.json"), manifest(name, with_names(&["x", "y"])));
    }
    let policy = "policy:\n  max-params: 1\n  rules: {too-many-params: error}\n  skill-rules:\n    \
                  a: {too-many-params: off}\n    skills/b: {too-many-params: warning}\n";
    scratch.write("deploy.yaml", policy);
    assert_eq!(
        scratch.findings(),
        ["warning too-many-params skills/b/skill.json:4:3", "error too-many-params skills/c/skill.json:4:3"]
    );

    scratch.write("deploy.yaml", "policy:\n  rules:\n    loose-strings: error\n    schema-invalid: off\n");
    assert_eq!(
        scratch.findings(),
        ["error severity-invalid deploy.yaml:3:5", "error severity-invalid deploy.yaml:4:5"]
    );
    scratch.run(&["check"]).exits(1).says("did you mean `loose-string`?");
}

#[test]
fn a_comment_silences_one_line_of_a_rule_that_allows_it() {
    let scratch = Scratch::without_git();
    let properties = "    a: {}  # skillquay: allow property-untyped -- any JSON\n    b: {}\n    \
                      # skillquay: allow enum-duplicate, property-untyped -- any JSON\n    c: {}\n    \
                      d: {type: array}  # skillquay: allow array-without-items -- it is fine\n";
    let text = format!("description: {DESCRIPTION}\ninput:\n  type: object\n  properties:\n{properties}");
    let expected = [
        "warning property-untyped skills/a/skill.yaml:6:5",
        "error array-without-items skills/a/skill.yaml:9:5",
        "warning suppression-invalid skills/a/skill.yaml:9:25",
    ];
    assert_eq!(scratch.write("skills/a/skill.yaml", &text).findings(), expected);
    assert_eq!(scratch.write("skills/a/skill.yaml", text.replace('\n', "\r\n")).findings(), expected);
}

#[test]
fn a_comment_that_silences_nothing_is_a_warning() {
    let scratch = Scratch::without_git();
    let comment = "<!-- skillquay: allow broken-link -- written at run time -->";
    let body =
        format!("{comment}\n[a](gone.md)\n{comment}\n\n<!-- skillquay: allow field-nonstandard -- off -->\n");
    scratch.write("a/SKILL.md", instructions("a", "", &body));
    assert_eq!(scratch.findings(), ["warning suppression-unused a/SKILL.md:7:6"]);
}

#[test]
fn the_code_beside_a_bare_contract_is_held_to_the_policy() {
    let scratch = Scratch::without_git();
    scratch
        .write("skills/a/skill.json", manifest("a", with_names(&["path"])))
        .write("skills/a/tool.py", "import os\nos.system('make')\n");
    assert_eq!(scratch.findings(), ["error forbidden-capability skills/a/tool.py:2:1"]);
}

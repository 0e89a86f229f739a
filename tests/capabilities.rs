//! Capabilities, scope and policy, as `list` and `check` show them.

mod support;

use serde_json::json;
use support::Scratch;

const RUNS: &str = "import subprocess\n\n\ndef execute() -> int:\n    return subprocess.call(['true'])\n";
const FETCHES: &str = "export async function execute(): Promise<string> {\n  \
                       return (await fetch(`https://api.example.com/?key=${process.env.KEY}`)).text();\n}\n";

/// A repository with the skill `tool`, whose manifest ends with `more`.
fn repository(handler: &str, code: &str, more: &str) -> Scratch {
    let scratch = Scratch::without_git();
    scratch.write(&format!("skills/tool/{handler}"), code);
    scratch.write(
        "skills/tool/skill.yaml",
        format!("name: tool\ndescription: Shows what a test needs.\n{more}"),
    );
    scratch
}

/// The findings of the rules that this file is about.
fn findings(scratch: &Scratch) -> Vec<String> {
    let is_ours =
        |line: &String| [" forbid", " scope-", " import-", "syntax-"].iter().any(|it| line.contains(it));
    scratch.findings().into_iter().filter(is_ours).collect()
}

#[test]
fn list_shows_the_uses_of_shipped_and_shared_code_only() {
    let scratch = repository(
        "handler.py",
        "from lib import keys\n\n\ndef execute() -> str:\n    return keys.KEY\n",
        "",
    );
    scratch
        .write("deploy.yaml", "shared: [lib]\n")
        .write("lib/keys.py", "import os\nKEY = os.getenv('KEY')\n");
    scratch.write("lib/other.py", RUNS).write("skills/tool/tests/test_tool.py", RUNS);
    assert_eq!(scratch.report(&["list"])["skills"][0]["uses"], json!(["env:KEY"]));
    assert_eq!(findings(&scratch), [""; 0]);
}

#[test]
fn only_deploy_yaml_lifts_a_ban() {
    let code = RUNS.replace("])\n", "])  # skillquay: allow forbidden-capability -- it is needed\n");
    let scratch = repository("handler.py", &code, "scope: [process]\n");
    assert_eq!(findings(&scratch), ["error forbidden-capability skills/tool/handler.py:5:12"]);
    scratch.run(&["check"]).exits(1).says("`subprocess.call` uses `process`").says("policy.allow");
    for (key, count) in [("other", 1), ("tool", 0), ("skills/tool", 0)] {
        scratch.write("deploy.yaml", format!("policy: {{allow: {{{key}: [process]}}}}\n"));
        assert_eq!(findings(&scratch).len(), count, "{key}");
    }
}

#[test]
fn a_scope_cannot_ask_for_what_is_forbidden() {
    let scratch =
        repository("handler.py", "def execute() -> int:\n    return 1\n", "scope: [process, a:b]\n");
    let mut found = findings(&scratch);
    found.sort();
    let place = "skills/tool/skill.yaml:3:1";
    assert_eq!(
        found,
        [format!("error forbidden-capability {place}"), format!("warning scope-unused {place}")]
    );
}

#[test]
fn scripts_have_a_list_of_their_own() {
    let scratch = Scratch::without_git();
    scratch.write("notes/SKILL.md", "---\nname: notes\ndescription: Keeps notes.\n---\nNever run `eval`.\n");
    scratch.write("notes/scripts/run.py", RUNS);
    assert_eq!(findings(&scratch), [""; 0]);
    scratch.write("deploy.yaml", "policy: {forbid-in-scripts: [process, eval]}\n");
    assert_eq!(findings(&scratch), ["error forbidden-capability notes/scripts/run.py:5:12"]);
}

#[test]
fn modules_can_be_forbidden() {
    let scratch = repository("handler.py", RUNS, "");
    scratch.write("deploy.yaml", "policy: {forbid: [subprocess, sub, proces]}\n");
    let expected =
        ["warning forbid-misspelled deploy.yaml:1:36", "error forbidden-module skills/tool/handler.py:1:8"];
    let found = findings(&scratch);
    assert!(found.len() == 2 && expected.iter().all(|line| found.iter().any(|it| it == line)), "{found:?}");
    scratch.write("deploy.yaml", "policy: {forbid: [subprocess, process], allow: {tool: [subprocess]}}\n");
    assert_eq!(findings(&scratch), [""; 0]);
}

#[test]
fn hosts_limit_code_and_endpoints() {
    let scratch = repository("handler.ts", FETCHES, "");
    scratch.write("deploy.yaml", "policy: {hosts: ['*.example.com']}\n");
    assert_eq!(findings(&scratch), [""; 0]);
    scratch.write("skills/tool/handler.ts", FETCHES.replace(".com/", ".com.example.org/"));
    scratch.write("skills/remote/skill.yaml", "name: remote\nendpoint: https://example.org/run\n");
    let places = ["skills/remote/skill.yaml:2:11", "skills/tool/handler.ts:2:17"];
    assert_eq!(findings(&scratch), places.map(|place| format!("error forbidden-host {place}")));
}

#[test]
fn code_stays_within_a_declared_scope() {
    let scratch = repository("handler.ts", FETCHES, "scope: ['network:https://api.example.com']\n");
    assert_eq!(findings(&scratch), ["error scope-exceeded skills/tool/handler.ts:2:55"]);
    let implied =
        repository("handler.ts", FETCHES, "scope: ['network:*.example.com']\nauth: {env_var: KEY}\n");
    assert_eq!(findings(&implied), [""; 0]);
}

#[test]
fn a_handler_imports_only_what_will_be_there() {
    let code = "import yaml\nfrom ..other import helper\n\n\ndef execute() -> int:\n    return 1\n";
    let outside = "error import-outside skills/tool/handler.py:2:1";
    let scratch = repository("handler.py", code, "");
    assert_eq!(findings(&scratch), ["error import-unprovided skills/tool/handler.py:1:8", outside]);
    scratch.run(&["check"]).says("add `pyyaml` to `dependencies`");
    assert_eq!(findings(&repository("handler.py", code, "dependencies: [PyYAML>=6]\n")), [outside]);
    assert_eq!(findings(&repository("handler.py", code, "endpoint: https://example.com/run\n")), [""; 0]);
}

#[test]
fn code_that_cannot_be_parsed_is_never_clean() {
    let scratch = repository("handler.ts", FETCHES, "");
    scratch.write("skills/tool/helper.js", "const = 1;\n");
    assert_eq!(findings(&scratch), ["error syntax-error skills/tool/helper.js:1:7"]);
}

//! Discovery and manifests, as real repositories hold them.

mod support;

use serde_json::{Value, json};
use support::Scratch;

const ABOUT: &str = "description: Sorts incoming mail into folders by sender.";
const HANDLER: &str =
    "def execute(city: str) -> str:\n    \"\"\"Gives the forecast for one city.\"\"\"\n    return city\n";

fn page(name: &str, more: &str) -> String {
    format!("---\nname: {name}\n{ABOUT}\n{more}---\n\nSort the mail.\n")
}

/// Each skill as `path name kind version`.
fn listed(repo: &Scratch) -> Vec<String> {
    let line =
        |skill: &Value| ["path", "name", "kind", "version"].map(|key| skill[key].as_str().unwrap()).join(" ");
    repo.report(&["list"])["skills"].as_array().unwrap().iter().map(line).collect()
}

/// The input schema of the only callable skill, as the Anthropic export gives it.
fn input_of(repo: &Scratch) -> Value {
    let out = repo.outer.path().join("tools");
    repo.run(&["codegen", "--lang", "anthropic", "--out", out.to_str().unwrap()]).exits(0);
    let files = std::fs::read_dir(out).unwrap().map(|entry| entry.unwrap().path());
    let file = files
        .into_iter()
        .find(|path| path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.')))
        .unwrap();
    serde_json::from_slice::<Value>(&std::fs::read(file).unwrap()).unwrap()[0]["input_schema"].clone()
}

fn with_page(text: impl AsRef<[u8]>) -> Scratch {
    let repo = Scratch::without_git();
    repo.write("skills/mail/SKILL.md", text);
    repo
}

#[test]
fn skills_are_found_at_any_depth_and_in_hidden_folders() {
    let repo = Scratch::without_git();
    repo.write("apps/web/skills/a/SKILL.md", page("a", ""))
        .write("skills/.curated/b/SKILL.md", page("b", "version: 1.10\n"))
        .write("skills/.curated/b/inner/SKILL.md", page("inner", "metadata:\n  version: \"2.0\"\n"))
        .write("skills/finance/stock_price/handler.py", HANDLER)
        .write("skills/finance/index.ts", "export { execute as price } from './stock_price/x.js';\n")
        .write("skills/finance/stock_price/util/index.js", "export function execute() {}\n")
        .write("src/handler.py", HANDLER)
        .write("node_modules/x/SKILL.md", page("x", ""))
        .write("alexa/skill.json", r#"{"manifest": {"publishingInformation": {}}}"#)
        .write("skills/_base/schema.json", r#"{"type": "object"}"#);
    assert_eq!(
        listed(&repo),
        [
            "apps/web/skills/a a instruction 1.0.0",
            "skills/.curated/b b instruction 1.10.0",
            "skills/.curated/b/inner inner instruction 2.0.0",
            "skills/finance/stock_price finance_stock_price callable 1.0.0",
        ]
    );
}

#[test]
fn ignored_files_are_left_out_unless_git_tracks_them() {
    let repo = Scratch::new();
    repo.write(".gitignore", "drafts/\n").write("deploy.yaml", "exclude: [\"**/fixtures/**\"]\n");
    for path in ["drafts/kept", "drafts/loose", "tests/fixtures/bad"] {
        repo.write(&format!("{path}/SKILL.md"), page("kept", ""));
    }
    repo.git(&["add", "--force", "drafts/kept"]);
    assert_eq!(listed(&repo), ["drafts/kept kept instruction 1.0.0"]);
}

#[test]
fn a_file_saved_on_windows_loads_the_same() {
    let repo = with_page(format!("\u{feff}\n{}", page("mail", "version: 1.0\n")).replace('\n', "\r\n"));
    assert_eq!(listed(&repo), ["skills/mail mail instruction 1.0.0"]);
    assert_eq!(repo.findings(), ["warning byte-order-mark skills/mail/SKILL.md:1:1"]);
}

#[test]
fn invalid_front_matter_keeps_the_skill_and_names_the_line() {
    for (lines, place, remedy) in [
        ("description: Sorts mail. Use when: the inbox is full\n", "3:34", "quotes"),
        ("description: Sorts mail\nand files it\nuser-invocable: false\n", "4:1", "indent"),
        ("description：整理邮件\nlicense: MIT\n", "3:12", "full-width"),
    ] {
        let repo = with_page(format!("---\nname: mail\n{lines}---\n"));
        assert_eq!(listed(&repo), ["skills/mail mail instruction 1.0.0"]);
        assert_eq!(repo.findings(), [format!("error manifest-invalid skills/mail/SKILL.md:{place}")]);
        repo.run(&["check"]).exits(1).says(remedy);
    }
}

#[test]
fn yaml_that_loses_its_meaning_is_a_warning() {
    let repo = with_page(
        "---\nname: mail\ndescription: Posts the day's sorted mail to the #ops channel\nargument-hint: [path]\n---\n",
    );
    repo.run(&["check"]).exits(0).says("`#ops channel`").says("`\"[path]\"`");
}

#[test]
fn only_a_bare_fence_closes_the_front_matter() {
    let repo = with_page(
        "---\ndescription: Turns a --- b into a horizontal rule\nname: mail\nversion: 0.1.0\ndisable-model-invocation: true\n---\n---\n",
    );
    assert_eq!(listed(&repo), ["skills/mail mail instruction 0.1.0"]);
    assert_eq!(repo.findings(), [""; 0]);
}

#[test]
fn letter_case_and_near_misses_are_reported() {
    let repo = Scratch::without_git();
    repo.write("skills/a/skill.md", page("a", "user-invokable: true\n"));
    assert_eq!(
        repo.findings(),
        ["warning file-name-case skills/a/skill.md:1:1", "warning field-misspelled skills/a/skill.md:4:1"]
    );
}

#[test]
fn every_form_of_input_gives_the_same_schema() {
    let schema = json!({"type": "object", "properties": {"mode": {"type": "string", "enum": ["no", "on"]}}, "required": ["mode"]});
    let head = format!("id: mail\nname: 邮件\n{ABOUT}\n");
    for input in [
        "input: {type: object, properties: {mode: {type: string, enum: [no, on]}}, required: [mode]}",
        "inputs: [{name: mode, type: str, required: yes, enum: [no, on]}]",
        "parameters: {mode: {type: string, required: true, enum: [no, on]}}",
        "inputSchema: ../../schemas/mail.json",
        "Input_Schema: {$ref: ../../schemas/mail.json}",
    ] {
        let repo = Scratch::without_git();
        repo.write("skills/mail/skill.yml", format!("{head}{input}\nendpoint: https://example.com\n"))
            .write("schemas/mail.json", schema.to_string());
        assert_eq!(listed(&repo), ["skills/mail mail callable 1.0.0"]);
        assert_eq!(input_of(&repo), schema, "{input}");
    }
}

#[test]
fn a_bare_schema_is_the_input_and_is_never_overwritten() {
    let schema = r#"{"type": "object", "properties": {"city": {"$ref": "../base.json#/definitions/city"}}, "required": ["city"]}"#;
    let repo = Scratch::without_git();
    repo.write("skills/weather/handler.py", HANDLER).write("skills/weather/schema.json", schema);
    repo.write("skills/base.json", r##"{"definitions": {"city": {"$ref": "#/definitions/word"}, "word": {"type": "string", "maxLength": 9}}}"##);
    repo.run(&["derive"]).exits(0);
    assert_eq!(repo.read("skills/weather/schema.json"), schema);
    assert!(input_of(&repo).to_string().contains("\"maxLength\":9"));
}

#[test]
fn files_that_disagree_or_stray_are_findings() {
    let repo = Scratch::without_git();
    repo.write("skills/a/skill.yaml", format!("name: a\n{ABOUT}\n"))
        .write("skills/a/skill.json", "{\n  \"name\": \"b\"\n}")
        .write("skills/loose.yaml", format!("name: loose\n{ABOUT}\n"));
    assert_eq!(
        repo.findings(),
        [
            "error manifest-conflict skills/a/skill.json:2:11",
            "error manifest-misplaced skills/loose.yaml:1:1"
        ]
    );
    repo.run(&["check"]).says("`skill.json` and `skill.yaml` disagree");
}

#[test]
fn one_broken_skill_hides_no_other() {
    let laughs: String = (1..10)
        .map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{}, ", level - 1).repeat(9)))
        .collect();
    let repo = Scratch::without_git();
    repo.write("skills/aliases/skill.yaml", format!("l0: &l0 x\n{laughs}"))
        .write("skills/deep/skill.json", "[".repeat(100_000))
        .write("skills/good/handler.py", HANDLER)
        .write("skills/huge/skill.yaml", "# padding\n".repeat(300_000))
        .write("skills/latin/SKILL.md", b"---\nname: caf\xe9\n---\n");
    assert_eq!(listed(&repo).len(), 5);
    let found: Vec<_> =
        repo.findings().iter().map(|finding| finding.split(':').next().unwrap().to_owned()).collect();
    let expected = [
        "error manifest-invalid skills/aliases/skill.yaml",
        "error manifest-invalid skills/deep/skill.json",
        "error file-too-large skills/huge/skill.yaml",
        "error manifest-invalid skills/latin/SKILL.md",
    ];
    assert_eq!(found, expected);
}

#[cfg(unix)]
#[test]
fn symlinks_never_lead_outside() {
    let repo = Scratch::new();
    let link = |target: &str, path: &str| {
        std::fs::create_dir_all(repo.root.join(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, repo.root.join(path)).unwrap();
    };
    std::fs::write(repo.outer.path().join("private.txt"), "not for skills").unwrap();
    repo.write("skills/mail/SKILL.md", page("mail", ""))
        .write(".gitignore", "local.txt\n")
        .write("local.txt", "ignored");
    link("../../skills/mail", ".codex/skills/mail");
    link("../../../skills/mail/SKILL.md", ".gemini/skills/mail/SKILL.md");
    link("../../../skills/gone/SKILL.md", ".gemini/skills/gone/SKILL.md");
    link("../../../private.txt", "skills/mail/a");
    link("../../.git/config", "skills/mail/b");
    link("../../local.txt", "skills/mail/c");
    link("..", "skills/mail/d");
    assert_eq!(listed(&repo), ["skills/mail mail instruction 1.0.0"]);
    let mut found = repo.findings();
    found.sort();
    let expected = [
        "error link-outside skills/mail/a:1:1",
        "error link-outside skills/mail/b:1:1",
        "error link-outside skills/mail/c:1:1",
        "warning dangling-symlink .gemini/skills/gone/SKILL.md:1:1",
        "warning dangling-symlink skills/mail/d:1:1",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_root_skill_beside_others_owns_only_what_it_links_to() {
    let repo = Scratch::without_git();
    repo.write("SKILL.md", format!("{}[Run](tools/used.py)\n", page("root", "")))
        .write("tools/used.py", "import os\nos.getenv('USED')\n")
        .write("tools/other.py", "import os\nos.getenv('OTHER')\n")
        .write("skills/mail/SKILL.md", page("mail", ""));
    assert_eq!(repo.report(&["list"])["skills"][0]["uses"], json!(["env:USED"]));
}

#[test]
fn a_faulty_configuration_names_its_place_and_remedy() {
    let repo = Scratch::without_git();
    repo.write("deploy.yaml", "policy:\n  forbidd: [process]\n");
    repo.run(&["list"]).exits(2).says("deploy.yaml:2:3").says("write `forbid`");
    repo.write("deploy.yaml", "apiVersion: apps/v1\n");
    repo.run(&["list"]).exits(2).says("another tool's");
    std::fs::remove_file(repo.root.join("deploy.yaml")).unwrap();
    repo.write("deploy.yml", "policy:\n  forbid: [network]\n");
    repo.run(&["list"]).exits(2).says("rename it to `deploy.yaml`");
}

#[test]
fn a_stale_derived_schema_is_an_error_that_derive_mends() {
    let repo = Scratch::without_git();
    repo.write("skills/weather/handler.py", HANDLER);
    repo.run(&["derive"]).exits(0).says("wrote skills/weather/schema.json");
    repo.write("skills/weather/handler.py", HANDLER.replace("city: str", "city: str, days: int = 1"));
    repo.run(&["check"]).exits(1).says("schema.json");
    repo.run(&["derive"]).exits(0);
    repo.run(&["check"]).exits(0);
    assert!(repo.read("skills/weather/schema.json").contains("\"days\""));
}

#[test]
fn a_program_as_the_entrypoint_leaves_a_contract_with_no_call() {
    let repo = Scratch::without_git();
    repo.write(
        "skills/mail/skill.yaml",
        format!("{ABOUT}\nentrypoints: [{{handler: sort.py}}]\ninputs: [{{name: box, type: string}}]\n"),
    );
    repo.write("skills/mail/sort.py", "import yaml\nif __name__ == '__main__':\n    pass\n");
    assert_eq!(repo.findings(), ["warning manifest-unused-field skills/mail/skill.yaml:2:1"]);
    repo.write("skills/mail/sort.py", "def exceute(box: str): ...\n");
    assert_eq!(repo.findings(), ["error handler-missing skills/mail/sort.py:1:1"]);
}

#[test]
fn a_finding_in_a_referenced_schema_points_into_that_file() {
    let repo = Scratch::without_git();
    repo.write(
        "skills/mail/skill.yaml",
        format!("{ABOUT}\ninput: {{type: object, properties: {{to: {{$ref: ../../types.yaml#/list}}}}}}\n"),
    );
    repo.write("types.yaml", "word: {type: string}\nlist: {type: array}\n");
    assert!(repo.findings()[0].starts_with("error array-without-items types.yaml:2:"));
}

#[test]
fn no_part_of_a_declared_input_is_dropped() {
    for (input, property) in [
        (
            "inputs: [{name: title, type: integer, multipleOf: 5}]",
            json!({"type": "integer", "multipleOf": 5}),
        ),
        ("input: {title: string}", json!({"type": "string"})),
        ("contract: {input: {title: boolean}, output: string}", json!({"type": "boolean"})),
    ] {
        let repo = Scratch::without_git();
        repo.write("skills/mail/skill.yaml", format!("{ABOUT}\n{input}\nendpoint: https://example.com\n"));
        assert_eq!(input_of(&repo)["properties"]["title"], property, "{input}");
    }
}

#[test]
fn a_key_that_a_call_would_need_is_not_passed_over_in_silence() {
    let repo = Scratch::without_git();
    repo.write("skills/a/skill.yaml", format!("{ABOUT}\nhandler: main.py\n"))
        .write("skills/a/main.py", HANDLER)
        .write(
            "skills/b/skill.yaml",
            format!("{ABOUT}\nendpoint: https://example.com\nauth: {{env: KEY}}\n"),
        );
    repo.run(&["check", "--all"]).says("nothing acts on `handler`").says("nothing acts on `auth.env`");
}

#[test]
fn short_forms_of_scope_and_dependencies_keep_their_meaning() {
    let repo = Scratch::new();
    let manifest = "scope: mail:read mail:send\ndependencies: {numpy: 1.20}\n";
    repo.write("skills/mail/skill.yaml", manifest).write("skills/mail/handler.py", HANDLER);
    repo.commit();
    repo.run(&["release"]).exits(0);
    let record = repo.git(&["cat-file", "tag", "mail@1.0.0"]);
    assert!(record.contains(r#"["mail:read","mail:send"]"#), "{record}");
    assert!(record.contains(r#"["numpy==1.20"]"#), "{record}");
}

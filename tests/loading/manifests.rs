//! `skill.yaml` and its kin.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{ABOUT, HANDLER, listed};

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

#[test]
fn every_form_of_input_gives_the_same_schema() {
    let schema = json!({"type": "object", "properties": {"mode": {"type": "string", "enum": ["no", "on"]}}, "required": ["mode"]});
    let head = format!("id: mail\nname: 邮件\n{ABOUT}\n");
    for input in [
        "input: {type: object, properties: {mode: {type: string, enum: [no, on]}}, required: [mode]}",
        "inputs: [{name: mode, type: str, required: yes, enum: [no, on]}]",
        "Inputs: [{Name: mode, Type: String, Required: True, Enum: [no, on]}]",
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
        .write("skills/b/skill.yaml", format!("{ABOUT}\nendpoint: https://example.com\nauth: {{env: KEY}}\n"))
        .write(
            "skills/c/skill.yaml",
            format!("{ABOUT}\nparameters: [{{name: city, type: string, requried: true}}]\n"),
        )
        .write("skills/c/main.py", HANDLER)
        .write("skills/d/skill.yaml", "permissions: {network: false}\nreturns: The forecast.\n")
        .write("skills/d/handler.py", HANDLER);
    repo.run(&["check", "--all"])
        .exits(0)
        .says("nothing acts on `handler`")
        .says("nothing acts on `auth.env`")
        .says("write `required`")
        .says("add `entrypoint: main.py`")
        .says("nothing acts on `permissions`")
        .says("nothing acts on `returns`");
}

#[test]
fn short_forms_of_scope_and_dependencies_keep_their_meaning() {
    let repo = Scratch::new();
    let manifest = "scope: mail:read mail:send\ndependencies: {pip: {numpy: 1.20}}\ntags: [3.10]\n";
    repo.write("skills/mail/skill.yaml", manifest).write("skills/mail/handler.py", HANDLER);
    repo.commit();
    repo.run(&["release"]).exits(0);
    let record = repo.git(&["cat-file", "tag", "mail@1.0.0"]);
    assert!(record.contains(r#"["mail:read","mail:send"]"#), "{record}");
    assert!(record.contains(r#"["3.10"]"#), "{record}");
    assert!(record.contains(r#"["numpy==1.20"]"#), "{record}");
}

#[test]
fn returns_is_the_output_where_it_is_a_schema() {
    let repo = Scratch::without_git();
    repo.write("skills/a/handler.py", HANDLER).write("skills/a/skill.yaml", "returns: {type: integer}\n");
    repo.run(&["check"]).exits(1).says("contract-mismatch");
    assert_eq!(repo.write("skills/a/skill.yaml", "returns: {type: string}\n").findings(), [""; 0]);
}

#[test]
fn a_listed_value_that_loses_a_digit_is_reported() {
    let repo = Scratch::without_git();
    let properties =
        "    a: {enum: [1.9, 1.10, 2.0]}\n    b: {type: number, enum: [0.50]}\n    c: {$ref: ../c.yaml}\n";
    repo.write(
        "skills/a/skill.yaml",
        format!("{ABOUT}\ninput:\n  type: object\n  properties:\n{properties}"),
    )
    .write("skills/c.yaml", "const: 3.20\n");
    assert_eq!(
        repo.findings(),
        ["warning field-type skills/a/skill.yaml:5:21", "warning field-type skills/c.yaml:1:8"]
    );
    repo.run(&["check"]).says("YAML reads `1.10` as the number 1.1");
}

#[test]
fn a_finding_about_a_listed_parameter_points_at_it() {
    let repo = Scratch::without_git();
    let inputs = "inputs:\n- box\n- name: limit\n  type: integer\n  default: many\n";
    let expected = [
        "warning property-untyped skills/a/skill.yaml:3:3",
        "warning default-invalid skills/a/skill.yaml:6:12",
    ];
    assert_eq!(repo.write("skills/a/skill.yaml", format!("{ABOUT}\n{inputs}")).findings(), expected);
}

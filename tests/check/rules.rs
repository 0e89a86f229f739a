//! What each rule finds, and what it lets pass.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{DESCRIPTION, instructions, manifest, with_names};

fn with_property(property: Value) -> Value {
    json!({"input": {"type": "object", "properties": {"value": property}}})
}

/// Checks all the cases as skills of one repository. Each must break its own rule and no other.
#[track_caller]
fn assert_rules(scratch: &Scratch, cases: &[(&str, Value)]) {
    for (index, (_, fields)) in cases.iter().enumerate() {
        scratch.write(&format!("skills/s{index}/skill.json"), manifest(&format!("s{index}"), fields.clone()));
    }
    let report = scratch.report(&["check"]);
    for (index, (rule, fields)) in cases.iter().enumerate() {
        let findings = report["findings"].as_array().unwrap().iter();
        let own = findings.filter(|finding| finding["file"] == format!("skills/s{index}/skill.json"));
        let found: Vec<_> = own.map(|finding| finding["rule"].as_str().unwrap()).collect();
        assert_eq!(found.join(" "), *rule, "{fields}");
    }
}

#[test]
fn each_contract_rule_finds_its_fault_and_passes_a_near_miss() {
    let nested = |levels| {
        (0..levels).fold(json!({"type": "integer"}), |items, _| json!({"type": "array", "items": items}))
    };
    let many: Vec<_> = (0..21).map(|index| format!("p{index}")).collect();
    let city = json!({"city": {"type": "string"}});
    let unit = json!({"unit": {"$ref": "#/$defs/Unit", "default": "mi"}});
    let with_default = json!({"unit": {"type": "string", "default": "km"}});
    let cases = [
        ("schema-invalid", with_property(json!({"type": "string", "minLength": "1"}))),
        ("root-shape", json!({"input": {"type": "string"}})),
        (
            "root-shape",
            json!({"input": {"type": "object", "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}}),
        ),
        (
            "",
            json!({"input": {"allOf": [{"type": "object", "properties": city}], "type": "object", "required": ["city"]}}),
        ),
        (
            "required-undeclared",
            json!({"input": {"type": "object", "properties": city, "required": ["cty"]}}),
        ),
        ("array-without-items", with_property(json!({"type": "array", "prefixItems": [{"type": "string"}]}))),
        ("", json!({"output": {"type": "array"}})),
        ("property-name-refused", with_names(&["filter[status]"])),
        ("property-name-portable", with_names(&["Content-Type"])),
        ("property-name-collision", with_names(&["user_id", "userId"])),
        ("secret-parameter", with_names(&["apiKey"])),
        ("", with_names(&["page_token", "max_tokens", "key", "properties", "required"])),
        ("too-many-params", with_names(&many.iter().map(String::as_str).collect::<Vec<_>>())),
        ("unsatisfiable", with_property(json!({"type": "integer", "enum": [1, "2"]}))),
        ("unsatisfiable", with_property(json!({"enum": []}))),
        ("unsatisfiable", with_property(json!({"type": "number", "exclusiveMinimum": 1, "maximum": 1}))),
        ("", with_property(json!({"type": "integer", "enum": [1.0], "minimum": 1, "maximum": 1}))),
        ("property-untyped", with_property(json!({"description": "Anything."}))),
        ("default-invalid", with_property(json!({"type": "string", "pattern": "^a", "default": "b"}))),
        (
            "default-invalid",
            json!({"input": {"type": "object", "$defs": {"Unit": {"enum": ["km"]}}, "properties": unit}}),
        ),
        ("", with_property(json!({"type": "string", "default": null, "x-order": 1}))),
        (
            "required-with-default",
            json!({"input": {"type": "object", "properties": with_default, "required": ["unit"]}}),
        ),
        ("keyword-ignored", with_property(json!({"type": "string", "maximum": 3}))),
        ("keyword-ignored", with_property(json!({"type": "string", "maxlength": 3}))),
        ("enum-duplicate", with_property(json!({"enum": ["a", "b", "a"]}))),
        ("pattern-portable", with_property(json!({"type": "string", "pattern": "^(?!-)"}))),
        ("too-complex", with_property(nested(5))),
        ("", with_property(nested(4))),
        ("too-complex", with_property(json!({"type": "array", "items": {"$ref": "#"}}))),
    ];
    assert_rules(&Scratch::without_git(), &cases);
}

#[test]
fn each_manifest_rule_finds_its_fault_and_passes_a_near_miss() {
    let trigger = |command, params| {
        let mut fields = with_names(&["city"]);
        fields["triggers"] = json!([{"type": "slash_command", "command": command, "params": params}]);
        fields
    };
    let cases = [
        ("name-format", json!({"name": "web/search"})),
        ("", json!({"name": "api.validate"})),
        ("name-duplicate", json!({"name": "twin"})),
        ("name-duplicate", json!({"name": "Twin"})),
        ("description-missing", json!({"description": " "})),
        ("description-short", json!({"description": "Gets weather"})),
        ("", json!({"description": "查询城市的天气预报"})),
        ("", json!({"description": "天".repeat(1024)})),
        ("description-long", json!({"description": "天".repeat(1025)})),
        ("description-mechanism", json!({"description": "Calls the weather REST API to fetch data."})),
        ("", json!({"description": "Calls the weather API for tomorrow's forecast in a city."})),
        ("trigger-clash", trigger("/weather", ["city"])),
        ("trigger-clash", trigger("/Weather", ["city"])),
        ("trigger-unknown-parameter", trigger("/forecast", ["town"])),
    ];
    assert_rules(&Scratch::without_git(), &cases);
}

#[test]
fn rules_that_are_off_can_be_turned_on() {
    let scratch = Scratch::without_git();
    let rules =
        "count-as-number: warning, free-form-object: warning, loose-string: error, output-namespace: warning";
    let policy =
        format!("policy:\n  rules: {{{rules}}}\n  skill-rules:\n    s6: {{property-undescribed: warning}}\n");
    scratch.write("deploy.yaml", policy);
    let output = |name: &str| json!({"output": {"type": "object", "properties": {name: {"type": "string"}}}});
    let cases = [
        (
            "count-as-number",
            json!({"input": {"type": "object", "properties": {"page_size": {"type": "number"}}}}),
        ),
        ("free-form-object", with_property(json!({"type": "object"}))),
        ("loose-string", with_property(json!({"type": "string"}))),
        ("", with_property(json!({"type": "string", "format": "date"}))),
        ("output-namespace", output("price")),
        ("", output("s5_price")),
        ("property-undescribed", with_property(json!({"type": "integer"}))),
    ];
    assert_rules(&scratch, &cases);
}

#[test]
fn faults_that_agents_load_anyway_are_warnings() {
    let scratch = Scratch::without_git();
    let links = "[a](FORMS.md)\n[b](gone.md)\n[c](forms.md#top) [d](url) [e](../one/) `[f](code.md)`\n";
    let prose = "Never run git push --force.\n";
    scratch
        .write(
            "a/pdf/SKILL.md",
            instructions("pdf", "version: 0.1.0\ndisable-model-invocation: true\n", links),
        )
        .write("a/pdf/forms.md", prose)
        .write(
            "a/one/SKILL.md",
            instructions("PDF Tools", &format!("compatibility: {}\n", "x".repeat(501)), prose),
        )
        .write("b/two/SKILL.md", instructions("pdf", "", ""));
    assert_eq!(
        scratch.findings(),
        [
            "warning name-nonstandard a/one/SKILL.md:2:7",
            "warning compatibility-long a/one/SKILL.md:4:16",
            "warning name-shared a/pdf/SKILL.md:2:7",
            "warning broken-link a/pdf/SKILL.md:7:1",
            "warning broken-link a/pdf/SKILL.md:8:1",
            "warning name-mismatch b/two/SKILL.md:2:7",
            "warning name-shared b/two/SKILL.md:2:7",
        ]
    );
    scratch.run(&["check"]).exits(0).says("differs in letter case from `a/pdf/forms.md`");
    scratch.run(&["check", "--deny-warnings"]).exits(1);

    scratch.write("deploy.yaml", "policy:\n  rules: {field-nonstandard: error}\n");
    scratch
        .run(&["check"])
        .exits(1)
        .says("`disable-model-invocation` is not a field of the Agent Skills format");
}

#[test]
fn findings_about_a_derived_contract_point_into_the_source() {
    let scratch = Scratch::without_git();
    let python = format!(
        "def execute(\n    city: str,\n    api_key: str,\n) -> str:\n    \"\"\"{DESCRIPTION}\"\"\"\n"
    );
    let rust = format!("/// {DESCRIPTION}\npub fn execute(city: String) -> String {{ city }}\n");
    scratch.write("skills/a/handler.py", python).write("skills/b/handler.rs", rust);
    assert_eq!(
        scratch.findings(),
        [
            "warning secret-parameter skills/a/handler.py:3:5",
            "warning endpoint-missing skills/b/handler.rs:2:8"
        ]
    );
}

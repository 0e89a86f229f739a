//! The OpenAPI document and the tool lists.

use serde_json::{Value, json};
use skillquay_schema::{Validator, faults, walk};

use crate::cases::{Case, cases, repository};

fn export(language: &str) -> Value {
    let scratch = repository();
    scratch.run(&["codegen", "--lang", language, "--out", "out"]).exits(0);
    serde_json::from_str(&scratch.read(&format!("out/{language}.json"))).unwrap()
}

#[track_caller]
fn assert_accepts(schema: &Value, case: &Case, is_wanted: fn(&Value) -> bool) {
    assert_eq!(faults(schema), [], "{}", case.name);
    let validator = Validator::new(schema).unwrap();
    for value in case.valid.iter().filter(|value| is_wanted(value)) {
        assert_eq!(validator.explain(value), None, "{}: {value}", case.name);
    }
}

/// Each tool is a name and an input schema.
#[track_caller]
fn assert_acceptable(tools: &[(&str, &Value)]) {
    let mut names = std::collections::BTreeSet::new();
    for (name, schema) in tools {
        let is_plain = name.chars().all(|char| char.is_ascii_alphanumeric() || "_-".contains(char));
        assert!(is_plain && name.len() <= 64 && names.insert(name), "{name}");
        assert!(schema["type"] == "object" && schema["properties"].is_object(), "{name}");
        for keyword in ["$ref", "$schema", "allOf", "anyOf", "oneOf", "enum", "not"] {
            assert_eq!(schema.get(keyword), None, "{name}");
        }
        walk(schema, &mut |pointer, keywords| {
            let is_array = keywords.get("type").is_some_and(|kind| kind == "array");
            assert!(!is_array || keywords.get("items").is_some_and(Value::is_object), "{name}{pointer}");
        });
    }
    // Folding gives a property its branch's type everywhere, and `if-chain` sends one outside its branch.
    for case in
        cases().iter().filter(|case| case.name != "if-chain" && case.valid.iter().any(Value::is_object))
    {
        let (_, schema) = tools.iter().find(|(name, _)| *name == case.name).unwrap();
        assert_accepts(schema, case, Value::is_object);
    }
    assert!(names.contains(&"a_b") && !names.contains(&"root-array"));
}

#[test]
fn openai_gets_tools_that_it_accepts() {
    let tools = export("openai");
    let functions = tools.as_array().unwrap().iter().map(|tool| &tool["function"]);
    let tools: Vec<_> = functions.map(|tool| (tool["name"].as_str().unwrap(), &tool["parameters"])).collect();
    assert_acceptable(&tools);
    let (_, merged) = tools.iter().find(|(name, _)| *name == "oneof-beside-properties").unwrap();
    assert_eq!(
        Vec::from_iter(merged["properties"].as_object().unwrap().keys()),
        ["kind", "note", "path", "url"]
    );
    assert_eq!(merged["required"], json!(["kind"]));
}

#[test]
fn anthropic_gets_tools_that_it_accepts() {
    let tools = export("anthropic");
    let tools = tools.as_array().unwrap().iter();
    let tools: Vec<_> = tools.map(|tool| (tool["name"].as_str().unwrap(), &tool["input_schema"])).collect();
    assert_acceptable(&tools);
    let (_, odd) = tools.iter().find(|(name, _)| *name == "odd-keys").unwrap();
    assert_eq!(odd["properties"].get("🙂"), None);
    assert_eq!(odd["patternProperties"]["^🙂$"], json!({"type": "integer"}));
}

#[test]
fn openapi_holds_every_contract_and_every_call() {
    let document = export("openapi");
    let call = |name: &str| &document["paths"][format!("/skills/{name}/execute")]["post"];
    for case in cases() {
        let mut schema =
            call(&format!("{}@1", case.name))["requestBody"]["content"]["application/json"]["schema"].clone();
        schema["components"] = json!({"schemas": document["components"]["schemas"]});
        assert_accepts(&schema, &case, |_| true);
    }
    assert_eq!(call("old@1")["deprecated"], true);
    assert!(call("wipe@2")["responses"]["428"].is_object() && call("echo@2")["responses"]["428"].is_null());
    assert!(
        call("types-only@1").is_null() && document["components"]["schemas"]["TypesOnlyInput"].is_object()
    );
}

use serde_json::{Map, Value, json};
use skillquay_model::{Spec, version};

use super::*;

fn lowered(input: Value) -> Types {
    let spec = Spec { input: Some(input), ..Spec::default() };
    lower(&Api { spec: &spec, version: &version::FIRST }, "T", &FxHashSet::from_iter(["T", "TInput"]))
}

fn names(input: Value) -> Vec<String> {
    let names = lowered(input).definitions.into_iter().map(|definition| definition.name);
    names.filter(|name| name != "TOutput").collect()
}

#[test]
fn names_come_from_paths_definitions_and_tags() {
    let tagged = |tag| json!({"properties": {"kind": {"const": tag}}});
    let input = json!({
        "properties": {
            "stops": {"items": {"properties": {"city": {}}}},
            "from": {"anyOf": [{"$ref": "#/$defs/地点"}, {"type": "null"}]},
            "to": {"$ref": "#/$defs/地点", "description": "Where to."},
            "by": {"oneOf": [tagged("car"), tagged("rail")]},
        },
        "$defs": {"地点": {"properties": {"name": {}}}},
    });
    let expected = ["", "StopsItem", "地点", "ByCar", "ByRail", "By", "ByCarKind", "ByRailKind"];
    assert_eq!(names(input), expected.map(|name| format!("TInput{name}")));
}

#[test]
fn what_variants_share_is_named_after_their_union() {
    let input = json!({"properties": {"unit": {"enum": ["C", "F"]}}, "oneOf": [{"required": ["id"]}, {"required": ["city"]}]});
    assert_eq!(names(input), ["TInputWithId", "TInputWithCity", "TInput", "TInputUnit"]);
}

#[test]
fn a_name_that_another_skill_could_use_is_avoided() {
    assert_eq!(names(json!({"properties": {"output": {"enum": [1, 2]}}})), ["TInput", "TInputType"]);
}

#[test]
fn references_that_only_lead_to_each_other_end() {
    let input = json!({"$ref": "#/$defs/a", "$defs": {
        "a": {"anyOf": [{"$ref": "#/$defs/b"}, {"type": "string"}]},
        "b": {"allOf": [{"$ref": "#/$defs/a"}]},
    }});
    assert!(matches!(lowered(input).definitions[0].shape, Shape::Alias(Type::Any)));
}

#[test]
fn long_chains_of_references_do_not_overflow_the_stack() {
    let links: [fn(Value) -> Value; 4] = [
        |next| next,
        |next| json!({"items": next}),
        |next| json!({"properties": {"next": next}}),
        |next| json!({"anyOf": [next, {"items": next}]}),
    ];
    for link in links {
        let definition =
            |index| (format!("d{index}"), link(json!({"$ref": format!("#/$defs/d{}", index + 1)})));
        let definitions: Map<_, _> = (0..2000).map(definition).chain([("d2000".into(), json!({}))]).collect();
        assert!(names(json!({"$ref": "#/$defs/d0", "$defs": definitions})).contains(&"TInput".to_owned()));
    }
}

#[test]
fn choices_do_not_multiply_without_end() {
    let choice =
        |index| json!({"anyOf": [{"required": [format!("a{index}")]}, {"required": [format!("b{index}")]}]});
    assert!(names(json!({"allOf": Value::from_iter((0..100).map(choice))})).len() < 128);
}

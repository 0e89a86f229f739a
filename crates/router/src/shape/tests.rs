use super::*;

fn trimmed(schema: &Value, mut value: Value) -> Value {
    let before = value.clone();
    let removed = Shape::with("properties", schema).unwrap().trim(&mut value);
    assert_eq!(removed.is_some(), value != before);
    value
}

#[test]
fn undeclared_properties_go_at_any_depth() {
    let node = json!({"$ref": "#"});
    let schema = json!({"required": ["id"], "properties": {
        "next": {"anyOf": [{"type": "null"}, node]},
        "list": {"prefixItems": [{}], "items": node},
        "map": {"additionalProperties": node},
    }});
    let with =
        |leaf: Value| json!({"id": {"any": 1}, "next": leaf, "list": [{"any": 1}, leaf], "map": {"k": leaf}});
    assert_eq!(trimmed(&schema, with(json!({"id": 2, "secret": 3}))), with(json!({"id": 2})));
}

#[test]
fn an_object_that_names_no_property_or_speaks_of_others_keeps_them() {
    let value = json!({"a": 1, "b": 2});
    for schema in [
        json!({"type": "object", "properties": {}}),
        json!({"properties": {"a": {}}, "additionalProperties": true}),
        json!({"properties": {"a": {}}, "additionalProperties": false}),
        json!({"properties": {"a": {}}, "allOf": [{"patternProperties": {"^b": {}}}]}),
        json!({"allOf": [{"properties": {"a": {}}}, {"properties": {"b": {}}}]}),
        json!({"anyOf": [{"properties": {"a": {}}}, {"type": "object"}]}),
    ] {
        assert_eq!(trimmed(&schema, value.clone()), value, "{schema}");
    }
}

#[test]
fn a_union_keeps_what_the_variants_that_fit_declare() {
    let schema = json!({"anyOf": [
        {"$ref": "#"},
        {"properties": {"kind": {"const": "guest"}, "name": {}}},
        {"properties": {"kind": {"const": "staff"}, "name": {}, "pay": {}}},
        {"properties": {"kind": {}, "desk": {}}, "required": ["desk"]},
    ]});
    let person = |kind| json!({"kind": kind, "name": "n", "pay": 1});
    assert_eq!(trimmed(&schema, person("guest")), json!({"kind": "guest", "name": "n"}));
    assert_eq!(trimmed(&schema, person("staff")), person("staff"));
}

#[test]
fn a_value_that_fits_no_variant_is_trimmed_for_its_error() {
    let schema = json!({"anyOf": [{"type": "null"}, {"properties": {"name": {"type": "string"}}}]});
    assert_eq!(trimmed(&schema, json!({"name": 1, "secret": 2})), json!({"name": 1}));
}

#[test]
fn a_trimmed_output_keeps_its_digits() {
    let original = r#" {"a\n": [12345678901234567890123, 1.10, {}], "b": 1} "#;
    let (value, mut text) = (serde_json::from_str(original).unwrap(), String::new());
    rewrite(original, &trimmed(&json!({"properties": {"a\n": {}}}), value), &mut text).unwrap();
    assert_eq!(text, r#"{"a\n":[12345678901234567890123,1.10,{}]}"#);
}

#[test]
fn defaults_of_the_right_type_are_filled_in() {
    let schema = json!({"properties": {
        "size": {"type": "number", "default": 3},
        "at": {"type": "number", "default": "Date.now()"},
        "more": {"items": {"$ref": "#"}},
    }});
    let value = Shape::with("default", &schema).unwrap().filled(json!({"more": [{}, {"size": 0}]}));
    assert_eq!(value, json!({"size": 3, "more": [{"size": 3}, {"size": 0}]}));
}

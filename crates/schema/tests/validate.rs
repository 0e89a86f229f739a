use serde_json::{Value, json};
use skillquay_model::Side;
use skillquay_schema::{Validator, example, faults, mismatches, normalize};

#[test]
fn an_explanation_names_the_field_the_value_and_what_is_allowed() {
    let shape = |kind: &str, size: &str| json!({"type": "object", "properties": {"kind": {"const": kind}}, "required": ["kind", size]});
    let validator = Validator::new(&json!({
        "properties": {
            "city": {"type": "string", "maxLength": 90},
            "unit": {"$ref": "#/$defs/Unit"},
            "stops": {"items": {"properties": {"nights": {"anyOf": [{"type": "integer", "minimum": 1}, {"type": "null"}]}}}},
            "shape": {"oneOf": [shape("circle", "radius"), shape("square", "side")]},
        },
        "required": ["city"],
        "additionalProperties": false,
        "$defs": {"Unit": {"enum": ["c", "f"]}},
    }))
    .unwrap();
    let cases = [
        (json!({"unit": "k"}), r#"`unit` must be `"c"` or `"f"`, but is `"k"`"#),
        (json!({"untis": "c"}), "`untis` is not allowed: use only `city`, `unit`, `stops` and `shape`"),
        (json!({"unti": "c"}), "`unti` is not allowed: did you mean `unit`?"),
        (json!({"stops": [{}, {"nights": 0}]}), "`stops[1].nights` must be at least 1, but is `0`"),
        (
            json!({"stops": [{"nights": "2"}]}),
            r#"`stops[0].nights` must be an integer or null, but is `"2"`"#,
        ),
        (json!({"shape": {"kind": "square"}}), "`shape.side` is required but missing"),
        (
            json!({"shape": {"kind": "oval"}}),
            r#"`shape.kind` must be `"circle"` or `"square"`, but is `"oval"`"#,
        ),
    ];
    for (mut value, expected) in cases {
        value["city"] = json!("Oslo");
        assert_eq!(validator.explain(&value).as_deref(), Some(expected));
    }
    assert_eq!(validator.explain(&json!({})).unwrap(), "`city` is required but missing: it must be a string");
    assert!(validator.explain(&json!({"city": "x".repeat(10_000)})).unwrap().len() < 200);
    assert_eq!(validator.explain(&json!({"city": "Oslo"})), None);
}

#[test]
fn a_pattern_that_backtracks_without_end_refuses_the_value() {
    for pattern in ["^(a+)+$", "^(?=a)(a+)+\\1$"] {
        let validator = Validator::new(&json!({"pattern": pattern})).unwrap();
        assert!(!validator.is_valid(&json!("a".repeat(200) + "!")));
    }
}

#[test]
fn each_fault_has_its_place_and_remedy() {
    let cases = [
        (json!({"properties": {"a": {"type": "str"}}}), "/properties/a/type", "write `string`"),
        (json!({"properties": {"a/b": "string"}}), "/properties/a~1b", r#"write `{"type": "string"}`"#),
        (json!({"items": {"required": true}}), "/items/required", "a list of different property names"),
        (json!({"anyOf": [{"minLength": -1}]}), "/anyOf/0/minLength", "0 or more"),
        (json!({"pattern": "("}), "/pattern", "not a valid regular expression"),
        (
            json!({"patternProperties": {"((a{999}){999}){999}": {}}}),
            "/patternProperties/((a{999}){999}){999}",
            "too large",
        ),
        (json!({"$ref": "#/$defs/Gone"}), "/$ref", "points to nothing"),
        (json!({"$ref": "https://example.com/a.json"}), "/$ref", "never read"),
        (json!({"$defs": {"A": {"allOf": [{"$ref": "#/$defs/A"}]}}}), "/$defs/A", "defined as itself"),
    ];
    for (schema, pointer, words) in cases {
        let faults = faults(&schema);
        assert!(matches!(&faults[..], [(at, said)] if at == pointer && said.contains(words)), "{faults:?}");
    }
    let sound = json!({"properties": {"type": {"pattern": "^(?!-)\\w+$"}, "not": {"$ref": "#"}}, "default": {"type": 1}});
    assert_eq!(faults(&sound), []);
}

#[test]
fn older_drafts_become_the_newest() {
    let old = json!({
        "$schema": "http://json-schema.org/draft-04/schema#",
        "properties": {
            "pair": {"items": [{"minimum": 0, "exclusiveMinimum": true}], "additionalItems": false},
            "first": {"$ref": "#/properties/pair/items/0", "maximum": 1, "title": "First"},
            "name": {"allOf": [{"$ref": "#/definitions/Name"}], "nullable": true},
        },
        "dependencies": {"pair": ["name"], "name": {"required": ["first"]}},
        "definitions": {"Name": {"type": "string", "nullable": true}},
    });
    let new = json!({
        "properties": {
            "pair": {"prefixItems": [{"exclusiveMinimum": 0}], "items": false},
            "first": {"$ref": "#/properties/pair/prefixItems/0", "title": "First"},
            "name": {"anyOf": [{"allOf": [{"$ref": "#/$defs/Name"}]}, {"type": "null"}]},
        },
        "dependentRequired": {"pair": ["name"]},
        "dependentSchemas": {"name": {"required": ["first"]}},
        "$defs": {"Name": {"type": ["string", "null"]}},
    });
    assert_eq!(normalize(&old), new);
    assert_eq!(normalize(&new), new);
}

#[test]
fn an_example_uses_the_schemas_hints_and_only_required_properties() {
    let schema = json!({
        "type": "object",
        "properties": {
            "city": {"type": "string", "examples": ["Oslo"]},
            "day": {"type": "string", "format": "date"},
            "code": {"type": "string", "pattern": "^[A-Z]{2}$", "default": "wrong"},
            "note": {"type": "string"},
        },
        "required": ["city", "day", "code"],
    });
    assert_eq!(example(&schema), Some(json!({"city": "Oslo", "day": "2030-01-31", "code": "AA"})));
    assert_eq!(example(&json!({"type": "integer", "minimum": 2, "maximum": 1})), None);
}

fn record(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required})
}

#[test]
fn a_contract_that_cannot_work_with_its_handler_is_reported() {
    let signature =
        record(json!({"city": {"type": "string"}, "days": {"items": {"type": "integer"}}}), &["city"]);
    let declared = record(json!({"citty": {}, "days": {"items": {"type": "string"}}}), &[]);
    let expected = [
        ("/properties/citty", "the handler cannot take `citty`: it takes `city`"),
        ("", "the handler needs `city`, which the contract does not declare"),
        ("/properties/days/items", "`days[]` is declared as a string, but the handler takes an integer"),
    ];
    assert_eq!(
        mismatches(Side::Input, &declared, &signature),
        expected.map(|(at, said)| (at.into(), said.into()))
    );
    let promised = mismatches(Side::Output, &record(json!({"rain": {}}), &["rain"]), &signature);
    assert_eq!(promised[0].1, "the contract promises `rain`, which the handler never returns");
}

#[test]
fn a_narrower_contract_or_a_vaguer_signature_agrees() {
    let declared =
        record(json!({"unit": {"enum": ["c"]}, "days": {"type": "integer", "maximum": 7}}), &["unit"]);
    let signatures = [
        json!({}),
        json!({"type": "object", "properties": {}, "additionalProperties": true}),
        record(json!({"unit": {}, "days": {}, "extra": {}}), &["unit"]),
        record(
            json!({"unit": {"type": "string"}, "days": {"anyOf": [{"type": "number"}, {"type": "null"}]}}),
            &[],
        ),
    ];
    for (signature, side) in signatures.iter().flat_map(|it| [(it, Side::Input), (it, Side::Output)]) {
        assert_eq!(mismatches(side, &declared, signature), [], "{signature}");
    }
}

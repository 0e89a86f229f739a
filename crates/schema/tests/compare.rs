use serde_json::{Map, Value, json};
use skillquay_model::{Bump, Change, Side};
use skillquay_schema::{Validator, compare, faults};

fn verdict(changes: &[Change]) -> &'static str {
    match changes.iter().map(|change| change.bump).max().unwrap_or_default() {
        _ if changes.iter().any(|change| change.message.contains("could not be proved safe")) => "unproved",
        _ if changes.iter().any(|change| change.witness.is_some()) => "breaks",
        Bump::Major => "removes",
        bump => bump.as_str(),
    }
}

#[test]
fn each_case_gets_its_verdict() {
    let mut wrong = String::new();
    for case in include_str!("changes.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let [label, old, new] = case.split(" | ").collect::<Vec<_>>()[..] else { panic!("{case}") };
        let side = if label.starts_with("input") { Side::Input } else { Side::Output };
        let changes = compare(side, &old.parse().unwrap(), &new.parse().unwrap());
        if !label.ends_with(verdict(&changes)) {
            wrong += &format!("{case}\n  {changes:?}\n");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn each_break_has_its_own_path_and_witness() {
    let stop = |city: Value, size: u32| {
        let stop = json!({"type": "object", "properties": {"city": city, "nights": {"maximum": size}}});
        json!({"type": "object", "properties": {"stops": {"type": "array", "items": stop}}})
    };
    let changes = compare(
        Side::Input,
        &stop(json!({"type": ["string", "null"]}), 9),
        &stop(json!({"type": "string"}), 7),
    );
    let found: Vec<_> = changes.iter().map(|it| json!([it.path, it.message, it.witness])).collect();
    let expected = [
        json!(["stops[].city", "`stops[].city` was a string or null, and is now a string", {"stops": [{"city": null}]}]),
        json!(["stops[].nights", "`stops[].nights` must now be at most 7, where it had to be at most 9", {"stops": [{"nights": 8}]}]),
    ];
    assert_eq!(found, expected);
}

fn tagged_union(variants: usize, last_type: &str) -> Value {
    let variant = |index| {
        let payload = if index + 1 == variants { last_type } else { "number" };
        let properties =
            json!({"kind": {"const": index}, "payload": {"type": payload}, "next": {"$ref": "#"}});
        json!({"type": "object", "properties": properties, "required": ["kind"]})
    };
    json!({"oneOf": (0..variants).map(variant).collect::<Vec<_>>()})
}

#[test]
fn a_large_recursive_union_is_decided() {
    let (narrow, wide) = (tagged_union(50, "integer"), tagged_union(50, "number"));
    assert_eq!(verdict(&compare(Side::Input, &narrow, &wide)), "minor");
    assert_eq!(verdict(&compare(Side::Output, &narrow, &wide)), "breaks");
}

#[test]
fn many_independent_conditions_are_decided() {
    let with = |extra: Value| {
        let rule = |it| json!({"if": {"required": [format!("a{it}")]}, "then": {"properties": {format!("b{it}"): {"type": "string"}}}});
        json!({"type": "object", "properties": extra, "allOf": (0..40).map(rule).collect::<Vec<_>>()})
    };
    assert_eq!(
        verdict(&compare(Side::Input, &with(json!({})), &with(json!({"limit": {"type": "integer"}})))),
        "minor"
    );
}

#[test]
fn definitions_that_double_at_each_level_are_decided() {
    let with = |leaf: &str| {
        let next = |level: usize| json!({"$ref": format!("#/$defs/{}", level + 1)});
        let level =
            |it: usize| (it.to_string(), json!({"properties": {"left": next(it), "right": next(it)}}));
        let levels: Map<_, _> =
            (0..60).map(level).chain([("60".to_owned(), json!({"type": leaf}))]).collect();
        json!({"$ref": "#/$defs/0", "$defs": levels})
    };
    assert_eq!(verdict(&compare(Side::Input, &with("integer"), &with("number"))), "minor");
}

#[test]
fn long_chains_of_references_end_and_hide_no_break() {
    let links: [fn(Value) -> Value; 6] = [
        |next| next,
        |next| json!({"not": {"not": next}}),
        |next| json!({"allOf": [next, next], "unevaluatedProperties": false}),
        |next| json!({"items": next}),
        |next| json!({"properties": {"next": next}, "required": ["next"]}),
        |next| json!({"properties": {"next": {"allOf": [next], "unevaluatedProperties": false}}}),
    ];
    for (index, link) in links.into_iter().enumerate() {
        let with = |length: usize, leaf: &str| {
            let level = |it: usize| (format!("d{it}"), link(json!({"$ref": format!("#/$defs/d{}", it + 1)})));
            let last = (format!("d{length}"), json!({"type": leaf}));
            json!({"$ref": "#/$defs/d0", "$defs": (0..length).map(level).chain([last]).collect::<Map<_, _>>()})
        };
        assert!(compare(Side::Input, &with(200, "number"), &with(200, "integer"))[0].breaking);
        assert!(Validator::new(&with(127, "number")).is_ok());
        // The first three stay at one value, and the validator would follow them on the stack.
        let long = with(3000, "number");
        assert_eq!([Validator::new(&long).is_ok(), faults(&long).is_empty()], [index >= 3; 2]);
    }
}

#[test]
fn a_limit_of_a_mebibyte_has_a_witness() {
    let limited = json!({"type": "string", "maxLength": 1 << 20});
    assert_eq!(verdict(&compare(Side::Input, &json!({"type": "string"}), &limited)), "breaks");
}

/// That 13 pigeons cannot sit in 12 holes takes any search of this kind exponential time to show.
#[test]
fn a_comparison_that_would_blow_up_ends_unproved() {
    let seat = |pigeon, hole| format!("{pigeon}-{hole}");
    let mut rules = Vec::new();
    for pigeon in 0..13 {
        rules.push(json!({"anyOf": (0..12).map(|hole| json!({"required": [seat(pigeon, hole)]})).collect::<Vec<_>>()}));
        for (other, hole) in (0..pigeon).flat_map(|other| (0..12).map(move |hole| (other, hole))) {
            rules.push(json!({"not": {"required": [seat(pigeon, hole), seat(other, hole)]}}));
        }
    }
    let changes =
        compare(Side::Input, &json!({"type": "object", "allOf": rules}), &json!({"type": "string"}));
    assert_eq!(verdict(&changes), "unproved");
    assert!(changes[0].breaking);
}

#[test]
fn a_change_to_one_variant_names_it() {
    let union = |force: &str, size: u32| {
        let variant = |kind: &str| {
            let mut properties = json!({"kind": {"const": kind}, "size": {"maximum": size}});
            if kind == force {
                properties["force"] = json!({"type": "boolean"});
            }
            json!({"type": "object", "properties": properties, "required": ["kind"]})
        };
        json!({"oneOf": [variant("copy"), variant("move")]})
    };
    let changes = compare(Side::Input, &union("copy", 9), &union("move", 7));
    let expected = [
        "`force` was removed (when `kind` is `\"copy\"`)",
        "`size` must now be at most 7, where it had to be at most 9",
        "`force` was added, and is optional (when `kind` is `\"move\"`)",
    ];
    assert_eq!(changes.iter().map(|change| &change.message).collect::<Vec<_>>(), expected);
}

#[test]
fn a_witness_is_one_that_other_regex_engines_agree_on() {
    let old = json!({"type": "string", "minLength": 1});
    let changes = compare(Side::Input, &old, &json!({"type": "string", "pattern": "^.+$"}));
    let witness = changes[0].witness.as_ref().and_then(Value::as_str).unwrap();
    assert!(witness.is_ascii() && !witness.ends_with('\n'), "{witness:?}");
}

//! Random pairs of schemas, judged by the validator and not by the solver.

use fastrand::Rng;
use serde_json::{Value, json};
use skillquay_model::{Bump, Side};
use skillquay_schema::{Validator, children_mut, compare, example, faults};

const NAMES: [&str; 3] = ["a", "b", "x1"];
const TYPES: [&str; 7] = ["string", "integer", "number", "boolean", "object", "array", "null"];
const PATTERNS: [&str; 5] = ["^a", "^[ab]+$", "\\d$", "^.{2}$", "^(a|ab|x1)?$"];

/// How many seeds each test tries. `SKILLQUAY_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SKILLQUAY_SEEDS").map_or(400, |count| count.parse().unwrap())
}

fn pick<T: Clone>(random: &mut Rng, options: &[T]) -> T {
    options[random.usize(..options.len())].clone()
}

fn value(random: &mut Rng, depth: u32) -> Value {
    match random.u8(..if depth == 0 { 4 } else { 9 }) {
        0 => pick(random, &[json!(null), json!(true), json!(false)]),
        1 => json!(random.i8(-2..7)),
        2 => json!(f64::from(random.i8(-3..8)) / 2.0 + 0.25 * f64::from(random.u8(..2))),
        3 => json!(pick(random, &["", "a", "b", "ab", "x1", "abab", "7"])),
        4 | 5 => (0..random.usize(..4)).map(|_| value(random, depth - 1)).collect(),
        _ => (0..random.usize(..4))
            .map(|_| (pick(random, &["a", "a", "b", "b", "x1", "other"]), value(random, depth - 1)))
            .collect(),
    }
}

/// One keyword, or a few that belong together. `may_recur` is false where a reference could loop in place.
fn keywords(random: &mut Rng, depth: u32, may_recur: bool) -> Value {
    let (size, name) = (random.u8(..3), pick(random, &NAMES));
    let below = |random: &mut Rng| schema(random, depth - 1, true);
    let beside = |random: &mut Rng| schema(random, depth - 1, may_recur);
    let bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];
    let sizes = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];
    match random.u8(..if depth == 0 { 11 } else { 29 }) {
        0 | 1 => json!({"type": pick(random, &TYPES)}),
        2 => json!({"type": [pick(random, &TYPES[..3]), pick(random, &TYPES[3..])]}),
        3 => json!({"enum": [value(random, 0), value(random, 0), value(random, 1)]}),
        4 => json!({pick(random, &bounds): f64::from(random.i8(-2..8)) / 2.0}),
        5 => json!({pick(random, &sizes): size}),
        6 => json!({"multipleOf": pick(random, &[0.5, 2.0, 3.0])}),
        7 => json!({"pattern": pick(random, &PATTERNS)}),
        8 => json!({"required": [name]}),
        9 => pick(random, &[json!({"uniqueItems": true}), json!({"dependentRequired": {name: ["b"]}})]),
        10 => {
            if may_recur {
                json!({"$ref": pick(random, &["#", "#/$defs/one", "#/$defs/two"])})
            } else {
                json!({"const": value(random, 0)})
            }
        }
        11..=13 => json!({"type": "object", "properties": {"a": below(random), name: below(random)}}),
        14 => json!({"properties": {name: below(random)}, "additionalProperties": false}),
        15 => json!({"additionalProperties": below(random)}),
        16 => json!({"patternProperties": {pick(random, &PATTERNS): below(random)}}),
        17 => json!({"propertyNames": {"pattern": pick(random, &PATTERNS)}}),
        18 => json!({"type": "array", "items": below(random)}),
        19 => json!({"prefixItems": [below(random), below(random)]}),
        20 => json!({"contains": below(random), pick(random, &["minContains", "maxContains"]): size}),
        21..=24 => json!({pick(random, &["anyOf", "oneOf", "allOf"]): [beside(random), beside(random)]}),
        25 => json!({"not": beside(random)}),
        26 => json!({"if": beside(random), pick(random, &["then", "else"]): beside(random)}),
        27 => json!({"dependentSchemas": {name: beside(random)}}),
        _ => json!({pick(random, &["unevaluatedProperties", "unevaluatedItems"]): below(random)}),
    }
}

fn schema(random: &mut Rng, depth: u32, may_recur: bool) -> Value {
    let groups = (0..random.usize(1..4)).map(|_| keywords(random, depth, may_recur));
    groups.flat_map(|group| group.as_object().unwrap().clone()).collect()
}

/// A schema with two definitions, which may hold it and each other.
fn document(random: &mut Rng, depth: u32) -> Value {
    let mut root = schema(random, depth, false);
    if random.u8(..4) == 0 {
        root["$ref"] = "#/$defs/one".into();
    }
    root["$defs"] = json!({"one": schema(random, 1, false), "two": schema(random, 1, false)});
    root
}

/// Replaces, adds or removes one part of a value.
fn mutate(random: &mut Rng, whole: &mut Value, part: fn(&mut Rng) -> Value) {
    let (index, goes_in) = (random.usize(..64), random.u8(..4) > 0);
    match whole {
        Value::Array(items) if goes_in && !items.is_empty() => {
            let index = index % items.len();
            mutate(random, &mut items[index], part);
        }
        Value::Object(members) if goes_in && !members.is_empty() => {
            let index = index % members.len();
            mutate(random, members.values_mut().nth(index).unwrap(), part);
        }
        Value::Array(items) if random.bool() => items.push(part(random)),
        Value::Object(members) if random.bool() => {
            _ = members.insert(pick(random, &NAMES).into(), part(random))
        }
        _ => *whole = part(random),
    }
}

/// Adds, replaces or removes one keyword somewhere in the schema.
fn edit(random: &mut Rng, schema: &mut Value) {
    let Some(object) = schema.as_object_mut() else { return };
    let mut children = children_mut(object);
    if !children.is_empty() && random.bool() {
        let index = random.usize(..children.len());
        edit(random, children[index]);
    } else if !object.is_empty() && random.bool() {
        let keywords: Vec<_> = object.keys().filter(|keyword| *keyword != "$defs").cloned().collect();
        random.choice(keywords).and_then(|keyword| object.shift_remove(&keyword));
    } else {
        object.extend(keywords(random, 1, false).as_object().unwrap().clone());
    }
}

/// Rewrites each subschema that describes the value, as opposed to testing it.
fn rewritten(schema: &Value, rewrite: fn(&mut serde_json::Map<String, Value>)) -> Value {
    let mut schema = schema.clone();
    if let Some(object) = schema.as_object_mut() {
        let tests = ["if", "not", "contains"].map(|keyword| object.shift_remove_entry(keyword));
        children_mut(object).into_iter().for_each(|child| *child = rewritten(child, rewrite));
        object.extend(tests.into_iter().flatten());
        rewrite(object);
    }
    schema
}

fn close_records(object: &mut serde_json::Map<String, Value>) {
    if object.contains_key("properties") {
        object.entry("additionalProperties").or_insert(json!(false));
    }
}

/// Whether a reader could be more lenient than its schema, by ignoring undeclared properties.
fn has_closed_record(schema: &Value) -> bool {
    schema.to_string().contains("\"additionalProperties\":false")
}

#[test]
fn every_witness_is_confirmed_and_no_value_refutes_a_safe() {
    let (mut safe, mut witnessed, mut unproved) = (0, 0, 0);
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let old = document(random, 2 + u32::from(seed % 4 == 0));
        let mut new = old.clone();
        (0..random.usize(1..3)).for_each(|_| edit(random, &mut new));
        assert_eq!(faults(&new), [], "{new}");
        let side =
            if has_closed_record(&old) { Side::Input } else { pick(random, &[Side::Input, Side::Output]) };
        let (sender, receiver) = if side == Side::Input { (&old, &new) } else { (&new, &old) };
        let mut sent = Vec::from_iter(example(sender));
        let [sender, strict_sender, receiver] =
            [sender, &rewritten(sender, close_records), receiver].map(|it| Validator::new(it).unwrap());
        let is_lost = |value: &Value| sender.is_valid(value) && !receiver.is_valid(value);
        let changes = compare(side, &old, &new);
        let context = format!("seed {seed}, {side:?}\n{old}\n{new}\n{changes:#?}");
        let witnesses: Vec<_> = changes.iter().filter_map(|change| change.witness.as_ref()).collect();
        assert!(witnesses.iter().all(|witness| is_lost(witness)), "{context}");
        if !witnesses.is_empty() {
            witnessed += 1;
        } else if changes.iter().any(|change| change.message.contains("could not be proved")) {
            unproved += 1;
        } else {
            safe += 1;
            // Small changes to what the sender accepts reach deeper than chance alone.
            for _ in 0..400 {
                let mut probe = random.choice(&sent).cloned().unwrap_or_default();
                mutate(random, &mut probe, |random| value(random, 2));
                if strict_sender.is_valid(&probe) {
                    assert!(!is_lost(&probe), "{probe}\n{context}");
                    sent.push(probe);
                }
            }
        }
    }
    let all = seeds().count();
    assert!(safe > all / 4 && witnessed > all / 8 && unproved < all / 50, "{safe}, {witnessed}, {unproved}");
}

#[test]
fn an_example_is_valid_and_is_found_wherever_chance_finds_one() {
    let mut missed = 0;
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let schema = document(random, 2);
        let validator = Validator::new(&schema).unwrap();
        match example(&schema) {
            Some(example) => assert_eq!(validator.explain(&example), None, "seed {seed}: {schema}"),
            None => missed += usize::from((0..200).any(|_| validator.is_valid(&value(random, 2)))),
        }
    }
    assert!(missed <= seeds().count() / 200, "{missed}");
}

/// `diff` compares whatever a branch holds, before `check` has refused it.
#[test]
fn a_damaged_schema_is_compared_to_an_end() {
    let damage = |random: &mut Rng| match random.u8(..4) {
        0 => value(random, 1),
        1 => pick(random, &[json!(1e308), json!(-1e308), json!(5e-324), json!(u64::MAX), json!(i64::MIN)]),
        2 => json!({"$ref": pick(random, &["#", "#/$defs/one", "#/$defs", "#/required/0", "#%", "x"])}),
        _ => schema(random, 1, true),
    };
    for seed in seeds() {
        let random = &mut Rng::with_seed(seed);
        let old = document(random, 2);
        let mut new = old.clone();
        (0..random.usize(1..6)).for_each(|_| mutate(random, &mut new, damage));
        let is_sound = faults(&new).is_empty();
        for (side, sender, receiver) in [(Side::Input, &old, &new), (Side::Output, &new, &old)] {
            for witness in compare(side, &old, &new).into_iter().filter_map(|change| change.witness) {
                let accepts = |schema| Validator::new(schema).unwrap().is_valid(&witness);
                assert!(!is_sound || (accepts(sender) && !accepts(receiver)), "seed {seed}\n{old}\n{new}");
            }
        }
    }
}

fn reverse(schema: &mut Value) {
    let Some(object) = schema.as_object_mut() else { return };
    children_mut(object).into_iter().for_each(reverse);
    *object = std::mem::take(object).into_iter().rev().collect();
    let lists =
        object.iter_mut().filter(|(keyword, _)| !["prefixItems", "const"].contains(&keyword.as_str()));
    lists.filter_map(|(_, value)| value.as_array_mut()).for_each(|list| list.reverse());
}

#[test]
fn order_is_no_change_and_an_annotation_is_a_patch() {
    for seed in seeds() {
        let old = document(&mut Rng::with_seed(seed), 3);
        let mut new = old.clone();
        reverse(&mut new);
        assert_eq!(compare(Side::Input, &old, &new), [], "seed {seed}");
        let described = rewritten(&new, |object| object.extend([("title".to_owned(), json!("Title"))]));
        let changes = compare(Side::Output, &old, &described);
        assert_eq!(changes.iter().map(|change| change.bump).max(), Some(Bump::Patch), "seed {seed}");
    }
}

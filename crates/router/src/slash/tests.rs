use serde_json::json;

use super::*;

fn schema() -> Value {
    json!({
        "properties": {
            "unit": {"$ref": "#/$defs/unit"},
            "city": {"type": "string"},
            "days": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
            "hours": {"type": "array", "items": {"type": "integer"}},
            "wind": {"type": "boolean"},
            "tree": {"$ref": "#/$defs/tree"},
        },
        "required": ["city"],
        "$defs": {"unit": {"enum": ["c", "f"]}, "tree": {"type": "array", "items": {"$ref": "#/$defs/tree"}}},
    })
}

fn parse(text: &str) -> Result<Value, String> {
    Syntax::new(&schema(), &[]).parse(text)
}

#[test]
fn values_take_the_type_of_their_property() {
    assert_eq!(
        parse("上海\u{3000}unit＝C days=3 hours=6，18 wind=yes"),
        Ok(json!({"city": "上海", "unit": "c", "days": 3, "hours": [6, 18], "wind": true}))
    );
    assert_eq!(parse("10115 days=soon"), Ok(json!({"city": "10115", "days": "soon"})));
}

#[test]
fn the_last_text_takes_the_rest_of_the_line() {
    assert_eq!(parse("St John's unit=f x=1"), Ok(json!({"city": "St John's x=1", "unit": "f"})));
    assert_eq!(parse("“unit=f”"), Ok(json!({"city": "unit=f"})));
}

#[test]
fn a_trigger_orders_the_positional_words() {
    let schema = schema();
    let syntax = Syntax::new(&schema, &["days".into(), "city".into()]);
    assert_eq!(syntax.parse("2 New York"), Ok(json!({"days": 2, "city": "New York"})));
    assert!(syntax.usage("/weather").starts_with("/weather [days] <city> [unit=…]"));
    assert_eq!(split(" ／Weather\u{3000}2 Oslo "), ("/weather".to_owned(), "2 Oslo"));
}

#[test]
fn mistakes_are_explained() {
    assert!(parse("Oslo unti=c").unwrap_err().contains("did you mean `unit`"));
    assert!(parse("days=1 days=2").unwrap_err().contains("twice"));
    assert!(parse("\"Oslo").unwrap_err().contains("never closed"));
    assert!(parse("city=New York").unwrap_err().contains("`York`"));
}

#[test]
fn any_text_is_read_without_a_panic_and_survives_quoting() {
    let pieces = [
        "city", "tree", "hours", "=", "＝", "\"", "'", "“", "」", "\\", " ", "\n", ",", "[", "1", "天", "\0",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text: String = (0..random.usize(..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(parse(&text).map_or_else(|message| !message.is_empty(), |input| input.is_object()));
        let quoted = format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""));
        assert_eq!(parse(&quoted), Ok(json!({ "city": text })));
    }
}

/// Its references may form cycles, and its keywords may hold values of the wrong kind.
fn random_schema(random: &mut fastrand::Rng, depth: usize) -> Value {
    let leaves = [
        json!(true),
        json!(7),
        json!({"$ref": "#"}),
        json!({"$ref": "#/properties/a"}),
        json!({"enum": ["x", 1]}),
    ];
    if depth == 0 {
        return leaves[random.usize(..leaves.len())].clone();
    }
    let [one, other] = [(); 2].map(|()| random_schema(random, depth - 1));
    let kind = ["string", "integer", "boolean", "array", "天"][random.usize(..5)];
    match random.u8(..4) {
        0 => json!({"type": kind, "items": one}),
        1 => json!({"anyOf": [one, other]}),
        2 => json!({"type": [kind], "required": one, "properties": other, "allOf": one}),
        _ => json!({"properties": {"a": one, "b": other}, "required": ["b", "c"]}),
    }
}

#[test]
fn a_line_sets_only_parameters_whatever_the_schema() {
    let pieces = ["a=", "b＝", " ", " ", "x", "1", ",", "yes", "[1]", "'", "null", "天"];
    let (mut random, mut filled) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let schema = random_schema(&mut random, 3);
        let order = ["b", "absent", "a", "a"].map(String::from);
        let syntax = Syntax::new(&schema, &order[..random.usize(..=4)]);
        let text: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        for (name, _) in syntax.parse(&text).iter().filter_map(Value::as_object).flatten() {
            assert!(syntax.parameters.iter().any(|parameter| parameter.name == name), "{text}: {schema}");
            filled += 1;
        }
    }
    assert!(filled > 300, "only {filled} parameters were filled");
}

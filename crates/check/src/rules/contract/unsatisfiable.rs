use serde_json::Value;

use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds a schema that refuses what it offers: an empty `enum`, a listed value that its other keywords
    /// refuse, or a minimum above the maximum.
    ///
    /// ## Why it matters
    /// A model that follows the schema has its call refused.
    ///
    /// ## Example
    /// `{type: integer, enum: ["1", "2"]}`: write `enum: [1, 2]`.
    "unsatisfiable", Error, Waiver::Config, Check::Contract(check)
}

const BOUNDS: [(&str, &str); 8] = [
    ("minimum", "maximum"),
    ("minimum", "exclusiveMaximum"),
    ("exclusiveMinimum", "maximum"),
    ("exclusiveMinimum", "exclusiveMaximum"),
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minContains", "maxContains"),
    ("minProperties", "maxProperties"),
];

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    for keyword in ["enum", "const"] {
        let values = match schema.get(keyword) {
            Some(Value::Array(values)) if keyword == "enum" => values,
            Some(value) if keyword == "const" => std::slice::from_ref(value),
            _ => continue,
        };
        if values.is_empty() {
            findings
                .add(
                    schema.place("/enum"),
                    format!("the `enum` of {} is empty, so no value fits", schema.name()),
                )
                .help("list the values, or remove `enum`");
        } else if let Some((index, reason)) = schema.refusal(keyword, values) {
            findings
                .add(
                    schema.place(&format!("/{keyword}/{index}")),
                    format!("{} lists a value that it refuses: {reason}", schema.name()),
                )
                .help("remove the value, or mend the keyword that refuses it");
        }
    }
    for (lower, low) in schema.keywords.iter().filter(|(_, value)| value.is_number()) {
        for (_, upper) in BOUNDS.iter().filter(|(keyword, _)| keyword == lower) {
            let Some(high) = schema.get(upper).filter(|value| value.is_number()) else { continue };
            let is_exclusive = lower.starts_with("exclusive") || upper.starts_with("exclusive");
            if low.as_f64() > high.as_f64() || (is_exclusive && low.as_f64() == high.as_f64()) {
                let message =
                    format!("nothing fits both `{lower}: {low}` and `{upper}: {high}` in {}", schema.name());
                findings
                    .add(schema.place(&format!("/{lower}")), message)
                    .help("swap the bounds, or mend one");
            }
        }
    }
}

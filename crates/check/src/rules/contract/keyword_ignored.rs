use serde_json::Value;
use skillquay_model::paths;
use skillquay_model::text::near_miss;

use crate::rule::Findings;
use crate::subschema::{ANNOTATIONS, Subschema};

rule! {
    /// Finds a keyword that validators ignore: one that is unknown and does not start with `x-`, or one
    /// that means nothing for the type.
    ///
    /// ## Why it matters
    /// The limit that its author meant is not enforced. Often it is a property that was put beside
    /// `properties`, and not in it.
    ///
    /// ## Example
    /// `{type: string, maximum: 10}`: write `maxLength: 10`.
    "keyword-ignored", Warning, Waiver::Comment, Check::Contract(check)
}

/// The keywords of every draft that apply to any type, with those that OpenAPI adds.
const GENERAL: &[&str] = &[
    "type",
    "enum",
    "const",
    "$ref",
    "$defs",
    "$schema",
    "$id",
    "$anchor",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "id",
    "nullable",
    "example",
    "definitions",
    "discriminator",
    "$dynamicRef",
    "$dynamicAnchor",
    "$vocabulary",
];
const BY_TYPE: [(&str, &[&str]); 4] = [
    (
        "object",
        &[
            "properties",
            "required",
            "additionalProperties",
            "patternProperties",
            "propertyNames",
            "minProperties",
            "maxProperties",
            "dependencies",
            "dependentRequired",
            "dependentSchemas",
            "unevaluatedProperties",
        ],
    ),
    (
        "array",
        &[
            "items",
            "prefixItems",
            "additionalItems",
            "unevaluatedItems",
            "minItems",
            "maxItems",
            "uniqueItems",
            "contains",
            "minContains",
            "maxContains",
        ],
    ),
    (
        "string",
        &["minLength", "maxLength", "pattern", "contentEncoding", "contentMediaType", "contentSchema"],
    ),
    ("number", &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"]),
];

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    for (keyword, value) in schema.keywords {
        if GENERAL.contains(&keyword.as_str())
            || ANNOTATIONS.contains(&keyword.as_str())
            || keyword.starts_with("x-")
        {
            continue;
        }
        let (message, help) = match BY_TYPE.iter().find(|(_, keywords)| keywords.contains(&keyword.as_str()))
        {
            Some((kind, _)) => {
                let applies = schema.has_type(kind) || (*kind == "number" && schema.has_type("integer"));
                let Some(actual) = schema.get("type").filter(|_| !applies) else { continue };
                (
                    format!("`{keyword}` has no effect on the type {actual}"),
                    format!("remove it; it is for the type \"{kind}\""),
                )
            }
            None => (format!("`{keyword}` is not a keyword of JSON Schema"), remedy(keyword, value)),
        };
        findings.add(schema.key_place(&paths::pointer("", keyword)), message).help(help);
    }
}

fn remedy(keyword: &str, value: &Value) -> String {
    if value.get("type").is_some() {
        return "if it is a property, move it under `properties`".to_owned();
    }
    let typed = BY_TYPE.iter().flat_map(|(_, keywords)| *keywords);
    match near_miss(keyword, GENERAL.iter().chain(&ANNOTATIONS).chain(typed).copied()) {
        Some("$schema") if value.is_object() => "list the properties under `properties`".to_owned(),
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("remove it, or call it `x-{keyword}`"),
    }
}

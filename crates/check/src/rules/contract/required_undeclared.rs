use serde_json::Value;
use skillquay_model::text::near_miss;
use std::collections::BTreeSet;

use crate::rule::Findings;
use crate::subschema::{COMBINATORS, Subschema, parts, properties};

rule! {
    /// Finds a name in `required` that the object does not declare.
    ///
    /// ## Why it matters
    /// A model is never told of the property, SDKs cannot set it, and Gemini refuses the tool.
    ///
    /// ## Example
    /// `{properties: {city: {type: string}}, required: [cty]}`: write `city`.
    "required-undeclared", Error, Waiver::Config, Check::Contract(check)
}

const MOST_SUGGESTIONS: usize = 200;

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let required = schema.list("required");
    // A branch or a definition may require what the schema that uses it declares.
    let is_branch = || schema.is_refinement() || COMBINATORS.contains(&schema.parent_keyword());
    let is_fragment = || schema.get("properties").is_none() && !schema.has_type("object");
    let is_map = || {
        schema.get("patternProperties").is_some()
            || schema.get("additionalProperties").is_some_and(|it| it != false)
    };
    let is_declared = |name: &Value| {
        name.as_str().is_none_or(|name| schema.get("properties").is_some_and(|all| all.get(name).is_some()))
    };
    if required.iter().all(is_declared) || is_branch() || is_fragment() || is_map() {
        return;
    }
    let parts = parts(schema.root, schema.keywords);
    let declared: BTreeSet<_> =
        parts.into_iter().flat_map(properties).map(|(name, _)| name.as_str()).collect();
    for (index, name) in required.iter().enumerate() {
        let Some(name) = name.as_str().filter(|name| !declared.contains(name)) else { continue };
        let help = match near_miss(name, declared.iter().copied().take(MOST_SUGGESTIONS)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "add it to `properties`, or remove it from `required`".to_owned(),
        };
        findings
            .add(
                schema.place(&format!("/required/{index}")),
                format!("required property `{name}` is not declared"),
            )
            .help(help);
    }
}

use serde_json::Value;

use crate::rule::Findings;
use crate::subschema::{COMBINATORS, Subschema};

rule! {
    /// Finds an input property with no `type`, `enum`, `const`, `$ref` or combinator.
    ///
    /// ## Why it matters
    /// A model has to guess what to send, and often sends JSON inside a string.
    ///
    /// ## Example
    /// `execute(city)`: write `execute(city: str)`.
    "property-untyped", Warning, Waiver::Comment, Check::Input(check)
}

const TYPING: [&str; 8] = ["type", "enum", "const", "$ref", "$dynamicRef", "allOf", "anyOf", "oneOf"];

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let is_untyped = |property: &Value| {
        property == true
            || property.as_object().is_some_and(|it| !it.keys().any(|key| TYPING.contains(&key.as_str())))
    };
    let is_branch = || {
        schema.is_refinement()
            || (COMBINATORS.contains(&schema.parent_keyword()) && !schema.has_type("object"))
    };
    for (name, _) in schema.properties().filter(|(_, property)| is_untyped(property) && !is_branch()) {
        findings
            .add(schema.property_place(name), format!("the property `{name}` has no type"))
            .help("give it a type, or list the types that it may have");
    }
}

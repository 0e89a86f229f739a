use serde_json::Value;

use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds an object inside an input that declares no shape.
    ///
    /// ## Why it matters
    /// A model has to guess its keys, and no strict mode can express it.
    ///
    /// ## Example
    /// `options: {type: object}`: list its `properties`.
    "free-form-object", Off, Waiver::Comment, Check::Input(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let shapes = ["properties", "patternProperties", "$ref", "allOf", "anyOf", "oneOf"];
    let types_values =
        |values: &Value| values == false || values.as_object().is_some_and(|it| !it.is_empty());
    let has_shape = schema.has_any(&shapes) || schema.get("additionalProperties").is_some_and(types_values);
    if schema.has_type("object") && !has_shape && !schema.is_root() && !schema.is_refinement() {
        findings
            .add(schema.place(""), format!("the object in {} has no declared shape", schema.name()))
            .help("list its properties, or give the type of its values");
    }
}

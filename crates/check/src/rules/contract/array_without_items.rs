use crate::rule::Findings;
use crate::subschema::{Subschema, parts};

rule! {
    /// Finds an array in an input that has no `items`.
    ///
    /// ## Why it matters
    /// OpenAI and Gemini refuse it, even where `prefixItems` describes a tuple.
    ///
    /// ## Example
    /// `tags: {type: array}`: write `tags: {type: array, items: {type: string}}`.
    "array-without-items", Error, Waiver::Config, Check::Input(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let lacks_items = || parts(schema.root, schema.keywords).iter().all(|part| !part.contains_key("items"));
    if schema.has_type("array") && !schema.is_refinement() && lacks_items() {
        findings
            .add(schema.place(""), format!("the array in {} does not say what its items are", schema.name()))
            .help("add `items`, such as `items: {type: string}`, or `items: {}` for any value");
    }
}

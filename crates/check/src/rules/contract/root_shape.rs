use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds an input that is not one object: another type, or `oneOf`, `anyOf`, `enum` or `not` at its
    /// root.
    ///
    /// ## Why it matters
    /// Model APIs refuse such a tool, and with it the whole request. A root `allOf` passes, because exports
    /// merge it.
    ///
    /// ## Example
    /// `input: {type: string}`: write `input: {type: object, properties: {text: {type: string}}}`.
    "root-shape", Error, Waiver::Config, Check::Input(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    if !schema.is_root() {
        return;
    }
    if let Some(kind) = schema.get("type").filter(|_| !schema.has_type("object")) {
        findings
            .add(schema.place("/type"), format!("the input has the type {kind}, and must be an object"))
            .help("make the value a property of an object");
    } else if let Some(keyword) = ["oneOf", "anyOf", "enum", "not"].iter().find(|it| schema.get(it).is_some())
    {
        findings
            .add(
                schema.key_place(&format!("/{keyword}")),
                format!("model APIs refuse `{keyword}` at the root of an input"),
            )
            .help("move the choice into a property, or make each alternative a skill of its own");
    }
}

use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds a string in an input with no `maxLength`, `pattern`, `format`, `enum` or `const`.
    ///
    /// ## Why it matters
    /// The handler must then cope with any text of any length.
    ///
    /// ## Example
    /// `city: {type: string}`: add `maxLength: 100`.
    "loose-string", Off, Waiver::Comment, Check::Input(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let limits = ["maxLength", "pattern", "format", "enum", "const", "$ref", "allOf"];
    if schema.has_type("string") && !schema.has_any(&limits) && !schema.is_refinement() {
        findings
            .add(schema.place(""), format!("the string in {} accepts any text", schema.name()))
            .help("give it a maximum length, a pattern, a format or a list of values");
    }
}

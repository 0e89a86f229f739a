use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds a `default`, other than `null`, that its own schema refuses.
    ///
    /// ## Why it matters
    /// Models copy defaults into their calls, which are then refused.
    ///
    /// ## Example
    /// `{type: integer, default: "10"}`: write `default: 10`.
    "default-invalid", Warning, Waiver::Comment, Check::Contract(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let Some(default) = schema.get("default").filter(|value| !value.is_null()) else { return };
    if let Some((_, reason)) = schema.refusal("default", std::slice::from_ref(default)) {
        findings
            .add(schema.place("/default"), format!("{} refuses its own default: {reason}", schema.name()))
            .help("change the default, or widen the schema");
    }
}

use crate::rule::Findings;
use crate::subschema::{Object, Subschema, parts};

rule! {
    /// Finds a top-level input property with no description.
    ///
    /// ## Why it matters
    /// A model has only the name to tell it the unit, the format and the meaning.
    ///
    /// ## Example
    /// `execute(days: int)`: add `days: How far ahead to look` under `Args:` in the docstring.
    "property-undescribed", Off, Waiver::Comment, Check::Input(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let is_described = |part: &&Object| {
        part.get("description").and_then(|it| it.as_str()).is_some_and(|it| !it.trim().is_empty())
    };
    for (name, property) in schema.properties().filter(|_| schema.is_root()) {
        if !property.as_object().is_some_and(|it| parts(schema.root, it).iter().any(is_described)) {
            findings
                .add(schema.property_place(name), format!("the parameter `{name}` has no description"))
                .help("say what it means, with its unit or format");
        }
    }
}

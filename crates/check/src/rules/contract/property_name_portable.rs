use super::property_name_refused::is_accepted;
use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds an input property whose name does not match `[A-Za-z_][A-Za-z0-9_]{0,63}`.
    ///
    /// ## Why it matters
    /// Gemini documents that form as the only one it takes.
    ///
    /// ## Example
    /// `Content-Type`: write `content_type`.
    "property-name-portable", Warning, Waiver::Comment, Check::Input(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let is_portable =
        |name: &str| !name.contains(['.', '-']) && !name.starts_with(|char: char| char.is_ascii_digit());
    for (name, _) in schema.properties().filter(|(name, _)| !is_portable(name) && is_accepted(name)) {
        findings
            .add(schema.property_place(name), format!("not every model API takes the property name `{name}`"))
            .help("start with a letter, and use only letters, digits and `_`");
    }
}

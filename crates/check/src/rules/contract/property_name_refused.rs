use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds an input property whose name does not match `[A-Za-z0-9_.-]{1,64}`.
    ///
    /// ## Why it matters
    /// Anthropic's API refuses the tool, and with it the whole request.
    ///
    /// ## Example
    /// `filter[status]`: write `filter_status`.
    "property-name-refused", Error, Waiver::Config, Check::Input(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    for (name, _) in schema.properties().filter(|(name, _)| !is_accepted(name)) {
        findings
            .add(schema.property_place(name), format!("model APIs refuse the property name `{name}`"))
            .help("use at most 64 ASCII letters, digits and `_`, and put other text in its description");
    }
}

pub(super) fn is_accepted(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

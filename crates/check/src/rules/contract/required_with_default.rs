use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds a required input property that has a `default`.
    ///
    /// ## Why it matters
    /// The default can never apply, so one of the two is a mistake.
    ///
    /// ## Example
    /// `unit` has `default: celsius` and is in `required`: remove it from `required`.
    "required-with-default", Warning, Waiver::Comment, Check::Input(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let Some(properties) = schema.get("properties").filter(|_| !schema.is_refinement()) else { return };
    for name in schema.list("required").iter().filter_map(|name| name.as_str()) {
        if properties[name].get("default").is_some() {
            findings
                .add(
                    schema.property_place(name),
                    format!("`{name}` is required, so its default never applies"),
                )
                .help("remove it from `required`, or remove the default");
        }
    }
}

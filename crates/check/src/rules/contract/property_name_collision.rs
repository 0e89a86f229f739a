use rustc_hash::FxHashMap;

use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds two properties of one object whose names differ only in letter case and separators.
    ///
    /// ## Why it matters
    /// They become the same identifier in an SDK, and a model mixes them up.
    ///
    /// ## Example
    /// `user_id` beside `userId`: keep one.
    "property-name-collision", Error, Waiver::Config, Check::Contract(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let mut seen = FxHashMap::default();
    for (name, _) in schema.properties() {
        let folded: String =
            name.chars().filter(|char| !"_-. ".contains(*char)).flat_map(char::to_lowercase).collect();
        if let Some(first) = seen.insert(folded, name) {
            findings
                .add(
                    schema.property_place(name),
                    format!("the properties `{first}` and `{name}` are too alike"),
                )
                .related(schema.property_place(first), "the other is here")
                .help("remove one, or rename it so that more than case and separators differ");
        }
    }
}

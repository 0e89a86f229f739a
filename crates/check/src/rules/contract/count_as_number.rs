use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds a count, such as `limit`, `page` or `offset`, whose type is `number`.
    ///
    /// ## Why it matters
    /// The schema then accepts `2.5`, and SDKs use a floating-point type.
    ///
    /// ## Example
    /// `limit: {type: number}`: write `type: integer`.
    "count-as-number", Off, Waiver::Comment, Check::Input(check)
}

const COUNTS: [&str; 14] = [
    "limit",
    "page",
    "offset",
    "count",
    "skip",
    "index",
    "perpage",
    "pagesize",
    "pagenumber",
    "maxresults",
    "maxitems",
    "maxtokens",
    "topk",
    "retries",
];

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    for (name, property) in schema.properties().filter(|(_, property)| property["type"] == "number") {
        let name_in_lower = name.to_ascii_lowercase().replace(['_', '-'], "");
        let is_count =
            COUNTS.contains(&name_in_lower.as_str()) || name.ends_with("_count") || name.ends_with("Count");
        if is_count && property.get("multipleOf").is_none() {
            findings
                .add(schema.property_place(name), format!("`{name}` counts things, but accepts fractions"))
                .help("make it an integer");
        }
    }
}

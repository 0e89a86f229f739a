use rustc_hash::FxHashSet;

use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds a value that an `enum` lists twice.
    ///
    /// ## Why it matters
    /// One of the two was probably meant to be another value.
    ///
    /// ## Example
    /// `enum: [low, high, high]`: write `[low, medium, high]`.
    "enum-duplicate", Warning, Waiver::Comment, Check::Contract(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let mut seen = FxHashSet::default();
    for (index, value) in schema.list("enum").iter().enumerate().filter(|(_, value)| !seen.insert(*value)) {
        findings
            .add(schema.place(&format!("/enum/{index}")), format!("{} lists `{value}` twice", schema.name()))
            .help("remove one");
    }
}

use regex_syntax::ast::ErrorKind;
use regex_syntax::ast::parse::Parser;

use crate::rule::Findings;
use crate::subschema::Subschema;

rule! {
    /// Finds a `pattern` with look-around or a back-reference.
    ///
    /// ## Why it matters
    /// Strict modes of model APIs refuse it, as do the regular expressions of Go and Rust, and it can take
    /// exponential time.
    ///
    /// ## Example
    /// `^(?!-)[a-z-]+$`: write `^[a-z][a-z-]*$`.
    "pattern-portable", Warning, Waiver::Comment, Check::Contract(check)
}

fn check(schema: &Subschema<'_>, findings: &mut Findings) {
    let Some(pattern) = schema.get("pattern").and_then(|pattern| pattern.as_str()) else { return };
    let feature = match Parser::new().parse(pattern).as_ref().map_err(|error| error.kind()) {
        Err(ErrorKind::UnsupportedLookAround) => "look-around",
        Err(ErrorKind::UnsupportedBackreference) => "a back-reference",
        _ => return,
    };
    findings
        .add(schema.place("/pattern"), format!("the pattern of {} uses {feature}", schema.name()))
        .help("write it without, or check that part in the handler");
}

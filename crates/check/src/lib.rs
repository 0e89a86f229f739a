//! The rules, the search for secrets, and the formats of a report.
//!
//! Rules only describe faults. `run` gives each finding its severity, drops the suppressed ones,
//! and masks every secret, so no format can print one.

#[macro_use]
mod rule;

mod command;
mod decode;
mod diagnose;
mod docs;
mod format;
mod printable;
mod redact;
mod report;
mod rules;
mod run;
mod secrets;
mod source;
mod subschema;
mod suppression;

pub use command::{Options, check_repository};
pub use docs::{explain, rule_list, rules_page};
pub use format::append_to_summary;
pub use printable::printable;
pub use redact::redacted_specs;
pub use report::{Diagnostic, Report};
pub use rules::default_severity;
pub use run::{present, run};
pub use secrets::mask;
pub use suppression::{Suppression, suppressions};

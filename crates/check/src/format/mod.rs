//! The ways to show a report. JSON is the report's own serialised form.

mod github;
mod sarif;
mod text;

use skillquay_model::Severity;

pub use self::github::append_to_summary;

/// The word for a severity, on which GitHub and SARIF agree.
pub(crate) fn level(severity: Severity) -> &'static str {
    if severity == Severity::Error { "error" } else { "warning" }
}

//! The ways to show a report. JSON is the report's own serialised form.

mod github;
mod sarif;
mod text;

pub use self::github::append_to_summary;

//! Joins what each skill declares with what its source shows: its contract, scope and version.

pub mod changes;
mod comparison;
mod derived;
mod join;
mod partial;
mod project;
pub mod versions;

pub use comparison::Comparison;
pub use derived::{Derived, derived_file, is_stale, write_derived};
pub use project::{Project, prepare_threads};
pub use versions::Unit;

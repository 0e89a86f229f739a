//! JSON Schema in one normal form: validating values, finding faults, comparing two versions,
//! and making example values. Nothing here does I/O.

mod chains;
mod compare;
mod example;
mod explain;
mod faults;
mod kinds;
mod logic;
mod mismatches;
mod normalize;
mod solve;
mod validator;
mod walk;
mod words;

pub use compare::compare;
pub use example::example;
pub use faults::faults;
pub use kinds::{Kinds, equal};
pub use mismatches::mismatches;
pub use normalize::{normal_form, normalize};
pub use validator::Validator;
pub use walk::{children_mut, entries, list, resolve, walk};

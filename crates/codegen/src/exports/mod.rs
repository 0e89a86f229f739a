//! Documents that describe the skills to other programs. Each is serialized a skill at a time, since
//! as one `Value` it would take ten times the memory of its text.

mod openapi;
mod relocate;
mod tools;

pub use self::openapi::{OpenApi, openapi};
pub use self::tools::{Tools, tool_input, tool_names};

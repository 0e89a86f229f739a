//! Documents that describe the skills to other programs.

mod openapi;
mod relocate;
mod tools;

pub use self::openapi::{openapi, openapi_at};
pub use self::tools::{anthropic_tools, openai_tools, tool_input, tool_name, tool_names};

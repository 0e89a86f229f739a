//! Checks values against a schema.

use jsonschema::{Draft, PatternOptions};
use serde_json::Value;

use crate::{chains, explain, normalize};

/// Only patterns with look-around or back-references backtrack; the others run in linear time.
const BACKTRACK_LIMIT: usize = 100_000;

/// A compiled schema. It never reads a file or the network, and `format` is only an annotation.
#[derive(Debug)]
pub struct Validator {
    compiled: jsonschema::Validator,
    schema: Value,
}

impl Validator {
    pub fn new(schema: &Value) -> Result<Self, String> {
        let schema = normalize(schema);
        if let Some(reason) = chains::overflow(&schema) {
            return Err(reason);
        }
        let compiled = jsonschema::options()
            .offline()
            .with_draft(Draft::Draft202012)
            .should_validate_formats(false)
            .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(BACKTRACK_LIMIT))
            .build(&schema)
            .map_err(|error| error.to_string())?;
        Ok(Self { compiled, schema })
    }

    pub fn is_valid(&self, value: &Value) -> bool {
        self.compiled.is_valid(value)
    }

    /// Why a value is refused: each field at fault, what it holds and what is allowed.
    pub fn explain(&self, value: &Value) -> Option<String> {
        (!self.is_valid(value))
            .then(|| explain::errors(&self.schema, value, self.compiled.iter_errors(value)))
    }

    /// The path of the first field at fault.
    pub(crate) fn first_fault(&self, value: &Value) -> Option<String> {
        self.compiled.validate(value).err().map(|error| explain::path(value, &error))
    }
}

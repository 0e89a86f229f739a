//! A fault in a skill, and where it is.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Off,
    #[serde(alias = "warn")]
    Warning,
    Error,
}

impl Severity {
    /// The word in `deploy.yaml`, on which GitHub and SARIF agree.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A position in a file. Pointers become lines and columns only when a finding is shown.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum At {
    File,
    /// Offsets into [`crate::File::text`].
    Bytes(Range<usize>),
    /// The value at a JSON pointer into a YAML or JSON file, or into front matter.
    /// A pointer that leads nowhere stands for its deepest ancestor that exists.
    Value(String),
    /// The key of the value at a JSON pointer.
    Key(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Place {
    /// Relative to the repository, with `/` between its parts.
    pub file: String,
    pub at: At,
}

impl Place {
    pub fn file(file: impl Into<String>) -> Self {
        Self { file: file.into(), at: At::File }
    }

    pub fn bytes(file: impl Into<String>, range: Range<usize>) -> Self {
        Self { file: file.into(), at: At::Bytes(range) }
    }

    pub fn value(file: impl Into<String>, pointer: impl Into<String>) -> Self {
        Self { file: file.into(), at: At::Value(pointer.into()) }
    }

    pub fn key(file: impl Into<String>, pointer: impl Into<String>) -> Self {
        Self { file: file.into(), at: At::Key(pointer.into()) }
    }

    /// The place of a value below this one. Other kinds of place stay as they are.
    pub fn join(&self, pointer: &str) -> Self {
        match &self.at {
            At::Value(base) | At::Key(base) => Self::value(&self.file, format!("{base}{pointer}")),
            _ => self.clone(),
        }
    }
}

/// What a stage found. Its severity comes from the rule and the policy, when it is reported.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Finding {
    pub rule: &'static str,
    pub place: Place,
    pub message: String,
    pub help: Option<String>,
    /// A second place that the message speaks of, with its label.
    pub related: Option<Box<(Place, String)>>,
}

impl Finding {
    pub fn new(rule: &'static str, place: Place, message: impl Into<String>) -> Self {
        Self { rule, place, message: message.into(), help: None, related: None }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    #[must_use]
    pub fn related(self, place: Place, label: impl Into<String>) -> Self {
        Self { related: Some(Box::new((place, label.into()))), ..self }
    }
}

//! What a skill is to its callers. Tags and registries store this, so fields are only ever added.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Capability, paths};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Has a handler, an endpoint or a contract.
    Callable,
    #[default]
    Instruction,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    Python,
    TypeScript,
    JavaScript,
    Rust,
    Shell,
}

impl Language {
    /// The language that a file's extension names.
    pub fn of_path(path: &str) -> Option<Self> {
        match paths::extension(path).to_ascii_lowercase().as_str() {
            "py" => Some(Self::Python),
            "ts" | "mts" | "cts" | "tsx" => Some(Self::TypeScript),
            "js" | "mjs" | "cjs" | "jsx" => Some(Self::JavaScript),
            "rs" => Some(Self::Rust),
            "sh" | "bash" => Some(Self::Shell),
            _ => None,
        }
    }

    /// Whether the router runs handlers in this language itself.
    pub fn runs_in_router(self) -> bool {
        matches!(self, Self::Python | Self::TypeScript | Self::JavaScript)
    }
}

/// What one parameter of a handler receives.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Parameter {
    /// The whole input.
    Input,
    /// The input's property of this name, which an alias may set apart from the parameter's own.
    Property(String),
    /// Every property that no other parameter takes: `**kwargs`.
    Rest,
    /// The call's context.
    Context,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handler {
    /// Relative to the skill's folder.
    pub file: String,
    pub function: String,
    pub language: Language,
    /// In the order of the signature; Python's `*args` is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Parameter>,
    /// The zod schema that the input's type is inferred from, by its name in the handler's module.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input_parser: Option<String>,
    /// Whether the output's schema comes from the return type, and so lists all that callers may see.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub derived_output: bool,
}

/// How the router signs a request to a skill's endpoint.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Auth {
    /// `bearer`, `api_key`, `basic` or `none`.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env_var: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Runtime {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    /// As written: `3.11`, `>=20`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory_mb: Option<u64>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Trigger {
    #[serde(rename = "type")]
    pub kind: String,
    /// With its leading `/`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// The input properties that the command's positional words fill, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub params: Vec<String>,
}

/// Once a skill is analysed, each field holds what was declared or else what was derived.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spec {
    pub name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Empty if there is none.
    pub description: String,
    pub kind: Kind,
    /// A JSON Schema whose every `$ref` points inside itself. Callable skills always have one,
    /// unless it could not be loaded or derived.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Value>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub scope: BTreeSet<Capability>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handler: Option<Handler>,
    /// May hold `${NAME}`, which the router fills in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auth: Option<Auth>,
    #[serde(skip_serializing_if = "is_default")]
    pub runtime: Runtime,
    /// As pip or npm takes them: `httpx>=0.27`, `zod@^4`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<Trigger>,
    #[serde(skip_serializing_if = "is_default")]
    pub sensitive: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub timezone_aware: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deprecated_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
    /// Fields that nothing acts on, kept as written: `requires`, `model_requirements`, vendors' keys.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub extra: Map<String, Value>,
}

impl Spec {
    pub fn is_callable(&self) -> bool {
        self.kind == Kind::Callable
    }

    /// The handler, if the router runs it. An endpoint takes precedence over any handler.
    pub fn hosted_handler(&self) -> Option<&Handler> {
        self.handler.as_ref().filter(|handler| self.endpoint.is_none() && handler.language.runs_in_router())
    }

    /// Whether a router can answer a call. A contract alone gives types, but no call.
    pub fn can_execute(&self) -> bool {
        self.endpoint.is_some() || self.hosted_handler().is_some()
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

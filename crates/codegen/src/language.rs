//! What `codegen` can write.

use std::str::FromStr;

use skillquay_model::{Failure, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sdk {
    TypeScript,
    Rust,
    Python,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Sdk(Sdk),
    OpenApi,
    OpenAi,
    Anthropic,
}

impl Language {
    pub const ALL: [Self; 6] = [
        Self::Sdk(Sdk::TypeScript),
        Self::Sdk(Sdk::Rust),
        Self::Sdk(Sdk::Python),
        Self::OpenApi,
        Self::OpenAi,
        Self::Anthropic,
    ];

    pub(crate) fn sdk(self) -> Option<Sdk> {
        if let Self::Sdk(sdk) = self { Some(sdk) } else { None }
    }

    /// As `--lang` and `deploy.yaml` spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sdk(Sdk::TypeScript) => "typescript",
            Self::Sdk(Sdk::Rust) => "rust",
            Self::Sdk(Sdk::Python) => "python",
            Self::OpenApi => "openapi",
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
        }
    }
}

impl FromStr for Language {
    type Err = Failure;

    fn from_str(name: &str) -> Result<Self, Failure> {
        Self::ALL.into_iter().find(|language| language.name() == name).ok_or_else(|| {
            let names = Self::ALL.map(Self::name);
            let help = match text::near_miss(name, names) {
                Some(meant) => format!("write `{meant}`"),
                None => format!("use one of `{}`", names.join("`, `")),
            };
            Failure::new(format!("`codegen` has no language `{name}`"), help)
        })
    }
}

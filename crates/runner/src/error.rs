//! Why a call failed, in the terms that callers see.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    ValidationError,
    AuthError,
    Forbidden,
    NotFound,
    ConfirmationRequired,
    RateLimitExceeded,
    SkillError,
    InvalidOutput,
    ProviderUnavailable,
    Timeout,
}

impl ErrorCode {
    pub const ALL: [Self; 10] = [
        Self::ValidationError,
        Self::AuthError,
        Self::Forbidden,
        Self::NotFound,
        Self::ConfirmationRequired,
        Self::RateLimitExceeded,
        Self::SkillError,
        Self::InvalidOutput,
        Self::ProviderUnavailable,
        Self::Timeout,
    ];

    /// Reads a code in either letter case.
    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|code| code.as_str().eq_ignore_ascii_case(text))
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::ValidationError => "validation_error",
            Self::AuthError => "auth_error",
            Self::Forbidden => "forbidden",
            Self::NotFound => "not_found",
            Self::ConfirmationRequired => "confirmation_required",
            Self::RateLimitExceeded => "rate_limit_exceeded",
            Self::SkillError => "skill_error",
            Self::InvalidOutput => "invalid_output",
            Self::ProviderUnavailable => "provider_unavailable",
            Self::Timeout => "timeout",
        }
    }

    /// The HTTP status.
    pub fn status(self) -> u16 {
        match self {
            Self::ValidationError => 400,
            Self::AuthError => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::ConfirmationRequired => 428,
            Self::RateLimitExceeded => 429,
            Self::SkillError => 500,
            Self::InvalidOutput => 502,
            Self::ProviderUnavailable => 503,
            Self::Timeout => 504,
        }
    }

    /// Whether the same call may succeed later.
    pub fn is_retryable(self) -> bool {
        matches!(self, Self::RateLimitExceeded | Self::ProviderUnavailable | Self::Timeout)
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct CallError {
    pub code: ErrorCode,
    pub message: String,
}

impl CallError {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

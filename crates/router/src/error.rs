//! Why a call failed, in the form that every caller receives.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use skillquay_runner::ErrorCode;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallError {
    pub code: ErrorCode,
    pub message: String,
    /// In whole seconds.
    pub retry_after: Option<u64>,
    /// The token that confirms this very call.
    pub confirmation: Option<String>,
}

impl CallError {
    pub(crate) fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), retry_after: None, confirmation: None }
    }

    /// An error that a skill raised. Only the router can ask for a confirmation.
    pub(crate) fn of_skill(code: ErrorCode, message: String) -> Self {
        Self::new(if code == ErrorCode::ConfirmationRequired { ErrorCode::SkillError } else { code }, message)
    }

    /// Whether the skill is at fault, and not the call.
    pub(crate) fn is_skill_failure(&self) -> bool {
        self.code.status() >= 500
    }

    pub(crate) fn retry_after(self, wait: Duration) -> Self {
        let seconds = wait.as_secs().saturating_add(u64::from(wait.subsec_nanos() > 0));
        Self { retry_after: Some(seconds.max(1)), ..self }
    }

    /// `{error: {code, message, retryable}}`.
    pub fn to_json(&self) -> Value {
        let mut error =
            json!({"code": self.code, "message": self.message, "retryable": self.code.is_retryable()});
        if let Some(seconds) = self.retry_after {
            error["retry_after"] = seconds.into();
        }
        if let Some(token) = &self.confirmation {
            error["confirmation"] = token.as_str().into();
        }
        json!({ "error": error })
    }
}

impl fmt::Display for CallError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for CallError {}

/// The start of `text`, on one line and at most `length` characters long.
pub(crate) fn excerpt(text: &str, length: usize) -> String {
    let words = text.split(|char: char| char.is_whitespace() || char.is_control());
    let mut chars =
        words.filter(|word| !word.is_empty()).flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let mut line: String = chars.by_ref().take(length).collect();
    if chars.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_rounded_up() {
        let wait = |millis| {
            CallError::new(ErrorCode::Timeout, "").retry_after(Duration::from_millis(millis)).retry_after
        };
        assert_eq!([wait(0), wait(1000), wait(1001)], [Some(1), Some(1), Some(2)]);
    }

    #[test]
    fn an_excerpt_is_one_short_line() {
        assert_eq!(excerpt(" a\r\n\u{1b}b ", 5), "a b");
        assert_eq!(excerpt("天气预报查询", 3), "天气…");
    }
}

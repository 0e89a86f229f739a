//! The limits that a router puts on calls to one skill.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rate: Option<Rate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub breaker: Option<Breaker>,
    /// The skill that answers while this one cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Breaker {
    pub failures: u32,
    pub within: Period,
    pub open: Period,
}

impl Default for Breaker {
    fn default() -> Self {
        Self { failures: 5, within: Period(Duration::from_secs(10)), open: Period(Duration::from_secs(60)) }
    }
}

/// A length of time: `500ms`, `10s`, `5min`, `1h`, `1d`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Period(pub Duration);

impl TryFrom<String> for Period {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        let (digits, unit) =
            text.split_at(text.find(|char: char| !char.is_ascii_digit()).unwrap_or(text.len()));
        let millis = match unit.trim() {
            "ms" => Some(1),
            "s" | "sec" | "second" | "seconds" => Some(1_000),
            "m" | "min" | "minute" | "minutes" => Some(60_000),
            "h" | "hour" | "hours" => Some(3_600_000),
            "d" | "day" | "days" => Some(86_400_000),
            _ => None,
        };
        let count =
            if digits.is_empty() { Some(1) } else { digits.parse::<u32>().ok().filter(|count| *count > 0) };
        let (count, millis) = count
            .zip(millis)
            .ok_or_else(|| format!("`{text}` is not a length of time such as `10s` or `5min`"))?;
        Ok(Self(Duration::from_millis(u64::from(count) * millis)))
    }
}

impl From<Period> for String {
    fn from(period: Period) -> Self {
        match period.0.subsec_millis() {
            0 => format!("{}s", period.0.as_secs()),
            _ => format!("{}ms", period.0.as_millis()),
        }
    }
}

/// A number of calls in a period: `100/min`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Rate {
    pub calls: u32,
    pub per: Period,
}

impl TryFrom<String> for Rate {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parsed = text.split_once('/').and_then(|(calls, per)| {
            let calls = calls.trim().parse().ok().filter(|calls| *calls > 0)?;
            Some(Self { calls, per: per.to_owned().try_into().ok()? })
        });
        parsed.ok_or_else(|| format!("`{text}` is not a rate such as `100/min` or `5/s`"))
    }
}

impl From<Rate> for String {
    fn from(rate: Rate) -> Self {
        format!("{}/{}", rate.calls, String::from(rate.per))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_survives_being_stored() {
        let rate = Rate::try_from("100 / Min".to_owned()).unwrap();
        assert_eq!((rate.calls, rate.per.0.as_secs()), (100, 60));
        assert_eq!(Rate::try_from(String::from(rate)), Ok(rate));
        assert!(Rate::try_from("0/s".to_owned()).is_err());
    }
}

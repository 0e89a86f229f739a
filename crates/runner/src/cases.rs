//! A skill's example cases: reading them, and judging a call by one.

use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::{Value, json};
use skillquay_model::{At, File, Skill, paths, text};

use crate::{CallError, ErrorCode};

pub const FILES: [&str; 3] = ["tests/cases.yaml", "tests/cases.yml", "tests/cases.json"];
const KEYS: [&str; 4] = ["name", "input", "output", "error"];
const SKILLS_AT_ONCE: usize = 4;
const LONGEST_VALUE: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    Failed,
    /// The input is valid, but the skill has nothing that a router could call.
    Skipped,
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub skill: String,
    pub name: String,
    pub verdict: Verdict,
    pub file: String,
    pub line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

enum Expected<'a> {
    Success,
    Output(&'a Value),
    Error(ErrorCode),
}

/// The file that holds a skill's cases.
pub fn file(skill: &Skill) -> Option<&File> {
    FILES.iter().find_map(|name| skill.own_file(name))
}

/// Runs each skill's cases in their order. `call` returns no output if it only checked the input.
pub async fn run(
    skills: &[Skill],
    call: impl AsyncFn(&Skill, &Value) -> Result<Option<Value>, CallError>,
) -> Vec<Outcome> {
    stream::iter(skills).map(|skill| run_skill(skill, &call)).buffered(SKILLS_AT_ONCE).concat().await
}

async fn run_skill(
    skill: &Skill,
    call: &impl AsyncFn(&Skill, &Value) -> Result<Option<Value>, CallError>,
) -> Vec<Outcome> {
    let Some(file) = file(skill) else { return Vec::new() };
    let outcome = |name: &str, at: &At, result: Result<Verdict, String>| Outcome {
        skill: skill.spec.name.clone(),
        name: name.to_owned(),
        verdict: *result.as_ref().unwrap_or(&Verdict::Failed),
        file: file.path.clone(),
        line: text::line_and_column(file.text().unwrap_or_default(), skillquay_repo::locate(file, at).start)
            .0,
        message: result.err(),
    };
    let cases = match skillquay_repo::parse(file) {
        Ok(Value::Array(cases)) => cases,
        Ok(_) => {
            let message = "the file must be a list of `{name, input, output}` or `{name, input, error}`";
            return vec![outcome(file.name(), &At::Value(String::new()), Err(message.to_owned()))];
        }
        Err(finding) => return vec![outcome(file.name(), &finding.place.at, Err(finding.message))],
    };
    let mut outcomes = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let result = match expectation(case) {
            Ok(expected) => judge(&expected, call(skill, case.get("input").unwrap_or(&json!({}))).await),
            Err(message) => Err(message),
        };
        let name = case["name"].as_str().map_or_else(|| format!("case {}", index + 1), str::to_owned);
        outcomes.push(outcome(&name, &At::Value(format!("/{index}")), result));
    }
    outcomes
}

/// A misspelled key is refused, since the case would otherwise pass without checking anything.
fn expectation(case: &Value) -> Result<Expected<'_>, String> {
    let case = case.as_object().ok_or("a case must be a mapping with `input`, and `output` or `error`")?;
    if let Some(key) = case.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(format!("`{key}` is no key of a case; use `name`, `input`, and `output` or `error`"));
    }
    match (case.get("output"), case.get("error")) {
        (Some(_), Some(_)) => Err("a case may have `output` or `error`, but not both".to_owned()),
        (Some(output), None) => Ok(Expected::Output(output)),
        (None, Some(code)) => {
            code.as_str().and_then(ErrorCode::parse).map(Expected::Error).ok_or_else(|| {
                format!(
                    "{code} is no error code; use one of {}",
                    ErrorCode::ALL.map(ErrorCode::as_str).join(", ")
                )
            })
        }
        (None, None) => Ok(Expected::Success),
    }
}

fn judge(expected: &Expected<'_>, result: Result<Option<Value>, CallError>) -> Result<Verdict, String> {
    let problem = match (expected, result) {
        (_, Ok(None)) => return Ok(Verdict::Skipped),
        (Expected::Success, Ok(_)) => None,
        (Expected::Output(expected), Ok(Some(output))) => difference(expected, &output, ""),
        (Expected::Error(code), Ok(Some(output))) => {
            Some(format!("expected the error `{code}`, but got {}", shown(&output)))
        }
        (Expected::Error(code), Err(error)) => (error.code != *code)
            .then(|| format!("expected the error `{code}`, but got `{}`: {error}", error.code)),
        (_, Err(error)) => Some(format!("`{}`: {error}", error.code)),
    };
    problem.map_or(Ok(Verdict::Passed), Err)
}

/// The first place where `actual` falls short. It may have more properties, but not more items.
fn difference(expected: &Value, actual: &Value, pointer: &str) -> Option<String> {
    match (expected, actual) {
        (Value::Object(expected), Value::Object(actual)) => expected.iter().find_map(|(key, expected)| {
            let pointer = paths::pointer(pointer, key);
            match actual.get(key) {
                Some(actual) => difference(expected, actual, &pointer),
                None => Some(format!("`output{pointer}` is missing; expected {}", shown(expected))),
            }
        }),
        (Value::Array(expected), Value::Array(actual)) if expected.len() == actual.len() => {
            let mut pairs = expected.iter().zip(actual).enumerate();
            pairs.find_map(|(index, (expected, actual))| {
                difference(expected, actual, &format!("{pointer}/{index}"))
            })
        }
        (Value::Number(one), Value::Number(other))
            if one.is_f64() != other.is_f64() && one.as_f64() == other.as_f64() =>
        {
            None
        }
        _ if expected == actual => None,
        _ => Some(format!("`output{pointer}` is {}; expected {}", shown(actual), shown(expected))),
    }
}

fn shown(value: &Value) -> String {
    let text = value.to_string();
    let end = text.floor_char_boundary(LONGEST_VALUE);
    if end < text.len() { format!("{}…", &text[..end]) } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn objects_match_as_subsets_and_lists_in_full() {
        let actual = json!({"a": [{"b": 1.0, "c": 2}], "d": null});
        let differs = |expected| difference(&expected, &actual, "");
        assert_eq!(differs(json!({"a": [{"b": 1}]})), None);
        assert_eq!(differs(json!({"a": [{"c": 3}]})).unwrap(), "`output/a/0/c` is 2; expected 3");
        assert_eq!(differs(json!({"e": null})).unwrap(), "`output/e` is missing; expected null");
        assert!(differs(json!({"a": []})).is_some());
    }
}

//! Values, lists and paths as messages show them.

use serde_json::Value;

const LONGEST_VALUE: usize = 80;
const LONGEST_CUT_WORD: usize = 12;
const LONGEST_SERIES: usize = 20;

/// A value as JSON in backticks, cut short if it is long.
pub(crate) fn quote(value: &Value) -> String {
    code(&value.to_string())
}

/// Text in backticks, on one line, cut short if it is long.
pub(crate) fn code(text: &str) -> String {
    let mut shown: String =
        text.chars().take(LONGEST_VALUE).map(|char| if char.is_control() { ' ' } else { char }).collect();
    if text.chars().nth(LONGEST_VALUE).is_some() {
        // A secret that is cut in two can no longer be found and masked, so little of the last word is kept.
        let word =
            shown.trim_end_matches(|char: char| char.is_ascii_alphanumeric() || "-_+/=.".contains(char));
        shown.truncate(word.len() + LONGEST_CUT_WORD);
        shown.push('…');
    }
    format!("`{shown}`")
}

/// `a, b or c`. A long series ends with the number left out.
pub(crate) fn series(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(LONGEST_SERIES).collect();
    let last = match items.count() {
        0 => shown.pop().unwrap_or_default(),
        rest => format!("{rest} more"),
    };
    if shown.is_empty() { last } else { format!("{} {conjunction} {last}", shown.join(", ")) }
}

/// The path of a property: `stop.city`.
pub(crate) fn member(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

/// How a sentence names the value at `path`. `whole` stands for the empty path.
pub(crate) fn subject(path: &str, whole: &str) -> String {
    if path.is_empty() { whole.to_owned() } else { code(path) }
}

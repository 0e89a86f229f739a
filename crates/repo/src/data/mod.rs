//! YAML and JSON, read into plain values. Positions are looked up later, and only for findings.

mod locate;

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde_json::Value;
use skillquay_model::{File, Finding, Place, paths};

pub use self::locate::{Locator, locate};

/// The largest manifest, schema or block of front matter.
const MAX_BYTES: usize = 2 << 20;
/// The most YAML events, with aliases expanded.
const MAX_EVENTS: usize = 400_000;

/// Reads a file as JSON or YAML, by its extension.
pub fn parse(file: &File) -> Result<Value, Finding> {
    let text = text_of(file)?;
    if !paths::extension(&file.path).eq_ignore_ascii_case("json") {
        return yaml(file, 0..text.len());
    }
    check_size(file, text)?;
    serde_json::from_str(text).map_err(|error| {
        let line_start: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
        invalid(
            point(file, line_start + error.column().saturating_sub(1)),
            format!("invalid JSON: {message}"),
        )
        .help("JSON takes double quotes, no comments, no trailing commas and at most 127 levels")
    })
}

pub(crate) fn text_of(file: &File) -> Result<&str, Finding> {
    file.text().ok_or_else(|| {
        invalid(Place::file(&file.path), "this file is not UTF-8 text").help("save it as UTF-8")
    })
}

/// Reads the YAML in one part of a text file.
pub(crate) fn yaml<T: DeserializeOwned>(file: &File, part: Range<usize>) -> Result<T, Finding> {
    let text = &text_of(file)?[part.clone()];
    check_size(file, text)?;
    // `no`, `on`, `010` and `1_000` stay text, as their authors meant them.
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        allow_numeric_underscores: false,
        emit_comments: false,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_events: MAX_EVENTS },
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let offset = error.location().map_or(0, |location| {
            let characters = usize::try_from(location.span().offset()).unwrap_or(usize::MAX);
            text.char_indices().nth(characters).map_or(text.len(), |(offset, _)| offset)
        });
        let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
        let (offset, help) = match error.budget_breach() {
            Some(_) => (offset, "nest less deeply and use fewer aliases"),
            None => advise(text, offset),
        };
        let message = match message {
            "expected sequence start" => "expected a list, such as `[a, b]`",
            "expected mapping start" => "expected keys with their values",
            "expected string scalar" => "expected text",
            other => other,
        };
        invalid(point(file, part.start + offset), message).help(help)
    })
}

/// The place and remedy of the commonest slips, which the parser notices late or names obscurely.
fn advise(text: &str, offset: usize) -> (usize, &'static str) {
    let mut start = 0;
    for line in text.split_inclusive('\n').take_while(|line| !line.starts_with(['{', '['])) {
        if start > offset {
            break;
        }
        if line.starts_with("```") {
            return (start, "remove the Markdown fence around the file");
        }
        let key = line.split(": ").next().unwrap_or_default();
        if let Some(index) =
            key.find(['\u{a0}', '：']).filter(|_| line.starts_with(|char: char| char.is_ascii_alphabetic()))
        {
            return (
                start + index,
                "follow a key with a plain `:` and a plain space, not a full-width or no-break one",
            );
        }
        let is_loose_text = line.starts_with(char::is_alphanumeric)
            && !line.contains(": ")
            && !line.trim_end().ends_with(':');
        if is_loose_text {
            return (start, "indent a line that continues a value, and put a space after the `:` of a key");
        }
        if offset < start + line.len() {
            if line.starts_with('\t') {
                return (offset, "indent with spaces, not tabs");
            }
            if line.matches(": ").count() > 1 && !line.contains('{') {
                return (offset, "put the value in double quotes, as it holds `: `");
            }
        }
        start += line.len();
    }
    (offset, "check the value and its indentation; text that starts with or holds punctuation needs quotes")
}

fn check_size(file: &File, text: &str) -> Result<(), Finding> {
    if text.len() <= MAX_BYTES {
        return Ok(());
    }
    let message =
        format!("{} bytes of YAML or JSON are more than the limit of {} MiB", text.len(), MAX_BYTES >> 20);
    Err(Finding::new("file-too-large", Place::file(&file.path), message)
        .help("move bulk data to a file of its own"))
}

/// The character at `offset`.
fn point(file: &File, offset: usize) -> Place {
    let text = file.text().unwrap_or_default();
    let start = text.floor_char_boundary(offset);
    Place::bytes(&file.path, start..text.ceil_char_boundary(start + 1))
}

pub(crate) fn invalid(place: Place, message: impl Into<String>) -> Finding {
    Finding::new("manifest-invalid", place, message)
}

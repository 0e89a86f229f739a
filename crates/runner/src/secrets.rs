//! The values of `--env-file`.
//!
//! Libraries for this format expand `$NAME` from the process's environment, which skills must never
//! see, and quote the offending line in their errors. So the file is read here, and literally.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use skillquay_model::Failure;

/// Hiding a value such as `1` or `eu` would garble messages and protect nothing.
const SHORTEST_HIDDEN: usize = 4;

/// There is no `Debug`, since it would print them.
#[derive(Default)]
pub struct Secrets {
    pub values: BTreeMap<String, String>,
    /// Each spelling of a value and what replaces it, longest first.
    masks: Vec<(String, String)>,
}

impl Secrets {
    pub fn load(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(|error| {
            Failure::new(
                format!("cannot read `{}`: {error}", path.display()),
                "pass a text file to `--env-file`",
            )
        })?;
        Ok(Self::parse(&text).map_err(|line| {
            let help = "write one `NAME=value` on each line, and close every quote";
            Failure::new(format!("{}:{line}: this is not a `NAME=value` line", path.display()), help)
        })?)
    }

    /// The error is the number of the first line that cannot be read.
    fn parse(text: &str) -> Result<Self, usize> {
        let mut values = BTreeMap::new();
        let mut lines = text.trim_start_matches('\u{feff}').lines().zip(1..);
        while let Some((line, number)) = lines.next() {
            let line = line.trim_start();
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (name, rest) = line.strip_prefix("export ").unwrap_or(line).split_once('=').ok_or(number)?;
            let name = name.trim();
            if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                return Err(number);
            }
            let value = match rest.trim_start().split_at_checked(1) {
                Some((quote @ ("\"" | "'"), start)) => {
                    quoted(quote, std::iter::once(start).chain(lines.by_ref().map(|(line, _)| line)))
                        .ok_or(number)?
                }
                _ => rest.split(" #").next().unwrap_or_default().trim().to_owned(),
            };
            values.insert(name.to_owned(), value);
        }
        let mut masks: Vec<_> = values
            .iter()
            // What a handler prints is read line by line, so each line of a value is hidden by itself too.
            .flat_map(|(name, value)| {
                value.lines().chain([value.as_str()]).map(move |part| (name, part.trim()))
            })
            .filter(|(_, part)| part.len() >= SHORTEST_HIDDEN)
            .flat_map(|(name, part)| spellings(part).map(move |spelling| (spelling, format!("${{{name}}}"))))
            .collect();
        masks.sort_by_cached_key(|(spelling, _)| (Reverse(spelling.len()), spelling.clone()));
        masks.dedup();
        Ok(Self { values, masks })
    }

    /// Replaces each value in `text` by `${NAME}`. Do this before shortening a text, not after.
    pub fn redact(&self, text: &str) -> String {
        self.masks.iter().fold(text.to_owned(), |text, (spelling, mask)| text.replace(spelling, mask))
    }
}

/// Reads up to the closing quote, which may be on a later line. Only double quotes know escapes.
fn quoted<'a>(quote: &str, lines: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut value = String::new();
    for line in lines {
        let mut chars = line.chars();
        while let Some(char) = chars.next() {
            match char {
                '\\' if quote == "\"" => match chars.next() {
                    Some('n') => value.push('\n'),
                    Some(escaped @ ('"' | '\\')) => value.push(escaped),
                    other => value.extend(std::iter::once('\\').chain(other)),
                },
                _ if quote.starts_with(char) => {
                    let rest = chars.as_str().trim_start();
                    return (rest.is_empty() || rest.starts_with('#')).then_some(value);
                }
                _ => value.push(char),
            }
        }
        value.push('\n');
    }
    None
}

/// The forms in which a service may quote a value back: as it is, in JSON, in a URL and in base64.
fn spellings(value: &str) -> impl Iterator<Item = String> + use<> {
    use base64::Engine;
    let json = serde_json::Value::from(value).to_string();
    [
        value.to_owned(),
        json[1..json.len() - 1].to_owned(),
        url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
        base64::engine::general_purpose::STANDARD.encode(value),
    ]
    .into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_literal() {
        let text = "\u{feff}# note\r\nexport A = $PATH # note\r\nB='x\\n#'\nC=\"one\\n\\\"\ntwo\"\nD=a#b\nE=\nF=天\n";
        let values = Secrets::parse(text).unwrap().values;
        assert_eq!(Vec::from_iter(values.values()), ["$PATH", "x\\n#", "one\n\"\ntwo", "a#b", "", "天"]);
    }

    #[test]
    fn a_bad_line_is_named_by_its_number() {
        for text in ["A=1\nloose words", "A=1\nB='open\nC=2", "A=1\nB C=2", "A=1\nB='x' y"] {
            assert_eq!(Secrets::parse(text).err(), Some(2), "{text}");
        }
    }

    #[test]
    fn every_spelling_is_hidden() {
        let secrets = Secrets::parse("KEY='a\"b/c'\nLONGER='a\"b/c-d'\nN=1\nPEM='first\nsecond'").unwrap();
        let said = r#"1 a"b/c a\"b/c a%22b%2Fc YSJiL2M= a"b/c-d second"#;
        assert_eq!(secrets.redact(said), "1 ${KEY} ${KEY} ${KEY} ${KEY} ${LONGER} ${PEM}");
    }
}

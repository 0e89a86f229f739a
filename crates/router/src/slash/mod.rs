//! Slash commands: `/weather 上海 unit=c` becomes the input `{"city": "上海", "unit": "c"}`.

mod command;

use serde_json::{Map, Value};
use skillquay_model::text::near_miss;

pub(crate) use self::command::Commands;
use crate::error::excerpt;

/// How far `$ref`s and unions are followed, since they may form a cycle.
const MAX_DEPTH: usize = 4;

/// One input property, as a command offers it.
pub(crate) struct Parameter<'a> {
    pub(crate) name: &'a str,
    pub(crate) is_required: bool,
    /// Its schema, and those that it refers to or chooses between.
    forms: Vec<&'a Value>,
    root: &'a Value,
}

impl<'a> Parameter<'a> {
    fn keyword(&self, keyword: &'static str) -> impl Iterator<Item = &'a Value> {
        self.forms.iter().filter_map(move |form| form.get(keyword))
    }

    pub(crate) fn description(&self) -> Option<&'a str> {
        self.keyword("description").find_map(Value::as_str)
    }

    pub(crate) fn choices(&self) -> impl Iterator<Item = &'a Value> {
        self.keyword("enum").filter_map(Value::as_array).flatten().chain(self.keyword("const"))
    }

    fn allows(&self, kind: &str) -> bool {
        self.keyword("type")
            .any(|kinds| kinds == kind || kinds.as_array().is_some_and(|all| all.contains(&kind.into())))
    }

    /// Reads `text` as the parameter's type. What does not fit stays text, for validation to explain.
    fn read(&self, text: &str) -> Value {
        let same = |choice: &&Value| choice.as_str().is_some_and(|choice| choice.eq_ignore_ascii_case(text));
        if let Some(choice) =
            self.choices().find(|choice| *choice == text).or_else(|| self.choices().find(same))
        {
            return choice.clone();
        }
        if self.allows("string") {
            return text.into();
        }
        let parsed = serde_json::from_str::<Value>(text).ok();
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" if self.allows("boolean") => true.into(),
            "false" | "no" | "off" if self.allows("boolean") => false.into(),
            _ if self.allows("array")
                && !parsed.as_ref().is_some_and(|json| json.is_array() || json.is_null()) =>
            {
                let forms = self.keyword("items").flat_map(|items| forms(self.root, items, 0)).collect();
                let item = Parameter { forms, ..*self };
                // An item that is itself a list could be split for ever.
                let read = |text: &str| if item.allows("array") { text.into() } else { item.read(text) };
                text.split([',', '，']).map(str::trim).filter(|text| !text.is_empty()).map(read).collect()
            }
            _ => parsed.unwrap_or_else(|| text.into()),
        }
    }
}

fn forms<'a>(root: &'a Value, schema: &'a Value, depth: usize) -> Vec<&'a Value> {
    let target = schema["$ref"].as_str().and_then(|reference| skillquay_schema::resolve(root, reference));
    let members =
        ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    let inner = target.into_iter().chain(members).filter(|_| depth < MAX_DEPTH);
    std::iter::once(schema).chain(inner.flat_map(|inner| forms(root, inner, depth + 1))).collect()
}

/// The properties of an input, required ones first.
pub(crate) fn parameters(root: &Value) -> Vec<Parameter<'_>> {
    let objects = forms(root, root, 0);
    let required: Vec<_> =
        objects.iter().filter_map(|object| object["required"].as_array()).flatten().collect();
    let mut parameters: Vec<Parameter> = Vec::new();
    for (name, schema) in objects.iter().filter_map(|object| object["properties"].as_object()).flatten() {
        if parameters.iter().all(|known| known.name != name) {
            let is_required = required.iter().any(|required| *required == name);
            parameters.push(Parameter { name, is_required, forms: forms(root, schema, 0), root });
        }
    }
    parameters.sort_by_key(|parameter| !parameter.is_required);
    parameters
}

/// The grammar of one command.
pub(crate) struct Syntax<'a> {
    /// Those that positional words fill come first, in that order.
    pub(crate) parameters: Vec<Parameter<'a>>,
    positional: usize,
}

impl<'a> Syntax<'a> {
    /// Positional words fill `order`; if that is empty, the required properties, or else the first.
    pub(crate) fn new(schema: &'a Value, order: &[String]) -> Self {
        let mut parameters = parameters(schema);
        let place = |parameter: &Parameter| order.iter().position(|name| name == parameter.name);
        parameters.sort_by_key(|parameter| place(parameter).unwrap_or(usize::MAX));
        let positional = match parameters.iter().filter_map(place).count() {
            0 => parameters.iter().filter(|parameter| parameter.is_required).count().max(1),
            listed => listed,
        };
        Self { positional: positional.min(parameters.len()), parameters }
    }

    /// `/weather <city> [unit=…]`.
    pub(crate) fn usage(&self, command: &str) -> String {
        self.parameters.iter().enumerate().fold(command.to_owned(), |usage, (index, parameter)| {
            let (name, value) = (parameter.name, if index < self.positional { "" } else { "=…" });
            let (open, close) = if parameter.is_required { ('<', '>') } else { ('[', ']') };
            format!("{usage} {open}{name}{value}{close}")
        })
    }

    /// Turns the text after a command's name into an input.
    pub(crate) fn parse(&self, text: &str) -> Result<Value, String> {
        let (mut input, mut loose) = (Map::new(), Vec::new());
        let names = || self.parameters.iter().map(|parameter| parameter.name);
        for Word { name, text } in words(text)? {
            let Some(name) = name else {
                loose.push(text);
                continue;
            };
            if let Some(parameter) = self.parameters.iter().find(|parameter| parameter.name == name) {
                if input.insert(name.to_owned(), parameter.read(&text)).is_some() {
                    return Err(format!("`{name}` is given twice"));
                }
            } else if let Some(meant) = near_miss(name, names()) {
                return Err(format!("there is no parameter `{name}`; did you mean `{meant}`?"));
            } else {
                loose.push(format!("{name}={text}"));
            }
        }
        let mut open: Vec<_> = self.parameters[..self.positional].iter().collect();
        open.retain(|parameter| !input.contains_key(parameter.name));
        // The last parameter takes the rest of the line, if it is free text or a list.
        if let Some(last) = open.last().filter(|_| loose.len() > open.len()) {
            let is_text = last.allows("string") && last.choices().next().is_none();
            if is_text || last.allows("array") {
                let rest = loose.split_off(open.len() - 1);
                loose.push(rest.join(if is_text { " " } else { "," }));
            }
        }
        if let Some(extra) = loose.get(open.len()) {
            return Err(format!(
                "no parameter takes `{}`; put quotes around a value with spaces",
                excerpt(extra, 40)
            ));
        }
        input.extend(
            open.iter()
                .zip(&loose)
                .map(|(parameter, text)| (parameter.name.to_owned(), parameter.read(text))),
        );
        Ok(input.into())
    }
}

/// Splits a line into the command's name, in the form that [`name`] gives, and the rest.
pub(crate) fn split(line: &str) -> (String, &str) {
    let line = line.trim_start_matches('\u{feff}').trim();
    let (command, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (name(command), rest)
}

/// Lower case, with one leading `/`.
fn name(command: &str) -> String {
    format!("/{}", command.trim().trim_start_matches(['/', '／']).to_lowercase())
}

struct Word<'a> {
    /// What stands before an unquoted `=`.
    name: Option<&'a str>,
    text: String,
}

fn words(line: &str) -> Result<Vec<Word<'_>>, String> {
    let (mut words, mut rest) = (Vec::new(), line.trim());
    while !rest.is_empty() {
        let after_name = rest.trim_start_matches(|char: char| char.is_alphanumeric() || "_-.".contains(char));
        let name = &rest[..rest.len() - after_name.len()];
        let assigned = after_name.strip_prefix(['=', '＝']).filter(|_| !name.is_empty());
        let (text, after) = value(assigned.unwrap_or(rest))?;
        words.push(Word { name: assigned.map(|_| name), text });
        rest = after.trim_start();
    }
    Ok(words)
}

/// Reads one value, and returns what follows it. A quote counts only at the start, so `it's` is a word.
fn value(text: &str) -> Result<(String, &str), String> {
    let mut chars = text.chars();
    let close = match chars.next() {
        Some(quote @ ('"' | '\'')) => quote,
        Some('“') => '”',
        Some('‘') => '’',
        Some('「') => '」',
        _ => {
            let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
            return Ok((word.to_owned(), rest));
        }
    };
    let mut value = String::new();
    while let Some(char) = chars.next() {
        match char {
            '\\' if chars.as_str().starts_with([close, '\\']) => value.extend(chars.next()),
            _ if char == close => return Ok((value, chars.as_str())),
            _ => value.push(char),
        }
    }
    Err(format!("the quote in `{}` is never closed", excerpt(text, 40)))
}

#[cfg(test)]
mod tests;

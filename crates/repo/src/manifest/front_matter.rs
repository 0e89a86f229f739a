//! The front matter of `SKILL.md`.

use serde_json::{Map, Value};
use skillquay_model::{At, Document, Field, File, Finding, Place, paths};

use super::{Statements, keys};
use crate::data::Locator;
use crate::{Snapshot, data, markdown};

/// The keys of the Agent Skills format and of the agents that extend it.
const KNOWN_KEYS: [&str; 17] = [
    "name",
    "description",
    "license",
    "compatibility",
    "metadata",
    "allowed-tools",
    "version",
    "argument-hint",
    "arguments",
    "disable-model-invocation",
    "user-invocable",
    "model",
    "context",
    "agent",
    "hooks",
    "when_to_use",
    "paths",
];
/// Keys that are in use for something else, though they resemble those.
const OTHER_KEYS: [&str; 4] = ["agents", "models", "mode", "path"];
/// The fields that front matter can set. A contract or an endpoint needs a manifest.
const FIELDS: [Field; 7] = [
    Field::Name,
    Field::Description,
    Field::Version,
    Field::License,
    Field::Author,
    Field::Tags,
    Field::DeprecatedAt,
];

pub(super) fn read(
    snapshot: &Snapshot,
    source: &Locator,
    is_optional: bool,
    statements: &mut Statements,
) -> Document {
    let file = &source.file;
    let mut document = Document { file: file.path.clone(), front_matter: Value::Null, body: 0 };
    if file.has_bom() {
        let message =
            "the file starts with a byte-order mark, which hides its front matter from other loaders";
        statements.findings.push(
            Finding::new("byte-order-mark", Place::file(&file.path), message)
                .help("save it as UTF-8 without a BOM"),
        );
    }
    let fault = match parse(file, &mut document.body) {
        Ok(Some(map)) => {
            state(&map, source, document.body, statements);
            return Document { front_matter: Value::Object(map), ..document };
        }
        Ok(None) if is_optional => return document,
        Ok(None) => Finding::new(
            "front-matter-missing",
            Place::file(&file.path),
            "the file has no front matter, so agents have no name or description for it",
        )
        .help("start it with `---`, `name: …`, `description: …` and `---`, each on a line of its own"),
        Err(finding) => finding,
    };
    let is_borrowed = |real: &String| !paths::file_name(real).eq_ignore_ascii_case("SKILL.md");
    match snapshot.resolve(&file.path).ok().filter(is_borrowed) {
        Some(real) if fault.rule != "file-too-large" => {
            let description = loose_description(&file.text().unwrap_or_default()[..document.body]);
            statements.add(Field::Description, description, source, "/description".to_owned());
            let message = format!("in the linked `{real}`, {}", fault.message);
            statements.findings.push(Finding { rule: "linked-front-matter", message, ..fault });
        }
        _ => statements.findings.push(fault),
    }
    document
}

/// The rest of its line, as agents read it from front matter that is not quite YAML.
fn loose_description(header: &str) -> Value {
    let written = header.lines().find_map(|line| line.strip_prefix("description: "));
    written.map(|text| text.trim().trim_matches(['"', '\''])).into()
}

fn parse(file: &File, body: &mut usize) -> Result<Option<Map<String, Value>>, Finding> {
    let Some(block) = markdown::front_matter(data::text_of(file)?) else { return Ok(None) };
    *body = block.body.ok_or_else(|| {
        data::invalid(Place::file(&file.path), "the front matter is never closed")
            .help("end it with a line that is `---` alone")
    })?;
    match data::yaml(file, block.yaml)? {
        Value::Object(map) => Ok(Some(map)),
        Value::Null => Ok(None),
        _ => Err(super::not_a_mapping(file)),
    }
}

fn state(map: &Map<String, Value>, source: &Locator, body: usize, statements: &mut Statements) {
    let file = &source.file;
    let header = &file.text().unwrap_or_default()[..body];
    for (key, value) in map {
        let pointer = paths::pointer("", key);
        let known = KNOWN_KEYS.iter().chain(&OTHER_KEYS).copied();
        statements.findings.extend(keys::misspelled(key, known, Place::key(&file.path, &pointer)));
        if key == "argument-hint" && !value.is_string() && !value.is_null() {
            let message = "`argument-hint` must be text, but YAML reads brackets as a list";
            let finding = Finding::new("field-type", Place::value(&file.path, &pointer), message);
            let written = header[source.range(&finding.place.at).end..].lines().next().unwrap_or_default();
            statements.findings.push(
                finding.help(format!("put it in quotes: `\"{}\"`", written.trim_start_matches(':').trim())),
            );
        }
        match FIELDS.into_iter().find(|field| keys::same_key(key, keys::spelling(*field))) {
            Some(field) => {
                if field == Field::Description {
                    statements.findings.extend(comment_in_value(source, &pointer, header));
                }
                statements.add(field, value.clone(), source, pointer);
            }
            // Some agents use `scope` for a single word that means something else.
            None if key == "scope" && value.is_array() => {
                statements.add(Field::Scope, value.clone(), source, pointer)
            }
            None => drop(statements.extra.entry(key).or_insert_with(|| value.clone())),
        }
    }
    for field in [Field::Version, Field::Author, Field::Tags] {
        if let Some(value) = map.get("metadata").and_then(|metadata| metadata.get(keys::spelling(field))) {
            statements.add(field, value.clone(), source, paths::pointer("/metadata", keys::spelling(field)));
        }
    }
}

/// Finds text that YAML drops because a space and `#` open a comment. `header` starts the file's text.
pub(super) fn comment_in_value(source: &Locator, pointer: &str, header: &str) -> Option<Finding> {
    if !header.contains(" #") {
        return None;
    }
    let value = source.range(&At::Value(pointer.to_owned()));
    let rest = header.get(value.end..)?.lines().next()?;
    let dropped = rest.trim();
    if !dropped.starts_with('#')
        || header[value.clone()].starts_with(['"', '\''])
        || header[value.clone()].ends_with('\n')
        || !rest.starts_with(' ')
    {
        return None;
    }
    let place = Place::bytes(
        &source.file.path,
        value.end + rest.len() - rest.trim_start().len()..value.end + rest.trim_end().len(),
    );
    let message = format!("YAML reads `{dropped}` as a comment, and drops it from the description");
    Some(Finding::new("comment-in-value", place, message).help("put the whole description in double quotes"))
}

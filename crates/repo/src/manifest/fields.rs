//! Gives each declared field its type, in all the forms that people write it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};
use skillquay_model::{Auth, Capability, Field, Finding, Place, Runtime, Skill, Trigger, paths, version};

use super::{Stated, contract, keys};
use crate::Snapshot;

/// What a field should have been.
type Expected = &'static str;

/// Returns the entrypoint, which is not a field of the skill until its file is found.
pub(super) fn apply(
    snapshot: &Snapshot,
    fields: BTreeMap<Field, Stated>,
    skill: &mut Skill,
) -> Option<String> {
    let mut entrypoint = None;
    for (field, Stated { value, place }) in fields {
        let outcome = match field {
            Field::Input | Field::Output => {
                contract::apply(snapshot, field, value, place, skill);
                continue;
            }
            Field::Entrypoint => entrypoint_of(&value).map(|found| entrypoint = Some(found)),
            _ => set(field, &value, &place, skill),
        };
        match outcome {
            Ok(()) => drop(skill.declared.insert(field, place)),
            Err(expected) => skill.findings.push(wrong_type(field, place, expected)),
        }
    }
    entrypoint
}

/// Agents load a `SKILL.md` whatever its fields hold, and no call depends on a descriptive field.
fn wrong_type(field: Field, place: Place, expected: Expected) -> Finding {
    let is_harmless = matches!(field, Field::Title | Field::Tags | Field::Author | Field::License)
        || paths::extension(&place.file).eq_ignore_ascii_case("md");
    let rule = match field {
        _ if is_harmless => "field-type",
        Field::Version => "version-invalid",
        _ => "manifest-invalid",
    };
    Finding::new(rule, place, format!("cannot read this `{}`", keys::spelling(field)))
        .help(format!("write {expected}"))
}

fn set(field: Field, value: &Value, place: &Place, skill: &mut Skill) -> Result<(), Expected> {
    let spec = &mut skill.spec;
    match field {
        Field::Name => spec.name = text(value)?,
        Field::Title => spec.title = Some(text(value)?),
        Field::Description => spec.description = text(value)?,
        Field::Version => {
            skill.version = Some(
                value
                    .as_str()
                    .and_then(version::parse)
                    .ok_or("a version such as `1.2.0`, with no leading zeros")?,
            )
        }
        Field::Scope => spec.scope = scope(value)?,
        Field::Tags => spec.tags = words(value)?,
        Field::Endpoint => spec.endpoint = Some(endpoint(value)?),
        Field::Auth => spec.auth = Some(auth(value, place, &mut skill.findings)?),
        Field::Runtime => spec.runtime = runtime(value, place, &mut skill.findings)?,
        Field::Dependencies => {
            spec.dependencies =
                dependencies(value).ok_or("a list of packages, such as `[httpx>=0.27]` or `[zod@^4]`")?
        }
        Field::Triggers => {
            spec.triggers = list(value)
                .iter()
                .map(trigger)
                .collect::<Option<_>>()
                .ok_or("a list of `{type, command, description, params}`")?
        }
        Field::Sensitive => spec.sensitive = flag(value)?,
        Field::TimezoneAware => spec.timezone_aware = flag(value)?,
        Field::DeprecatedAt => spec.deprecated_at = Some(text(value)?),
        Field::Author => spec.author = Some(words(value.get("name").unwrap_or(value))?.join(", ")),
        Field::License => spec.license = Some(text(value)?),
        Field::Input | Field::Output | Field::Entrypoint => {}
    }
    Ok(())
}

fn text(value: &Value) -> Result<String, Expected> {
    match value {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Ok(value.to_string()),
        _ => Err("text, in quotes if it starts with `[` or `{`"),
    }
}

/// A single value stands for a list of one.
fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A list of words, or words with commas between them.
fn words(value: &Value) -> Result<Vec<String>, Expected> {
    if let Some(joined) = value.as_str() {
        return Ok(joined
            .split(',')
            .map(str::trim)
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect());
    }
    list(value)
        .iter()
        .map(text)
        .collect::<Result<_, _>>()
        .map_err(|_| "a list of words, with no space after a `:` in one")
}

pub(super) fn flag(value: &Value) -> Result<bool, Expected> {
    match text(value).unwrap_or_default().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Ok(true),
        "false" | "no" | "off" => Ok(false),
        _ => Err("`true` or `false`"),
    }
}

pub(super) fn member<'a>(map: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    map.iter()
        .find(|(written, value)| keys::same_key(written, key) && !value.is_null())
        .map(|(_, value)| value)
}

fn text_member(map: &Map<String, Value>, key: &str) -> Option<String> {
    text(member(map, key)?).ok()
}

fn scope(value: &Value) -> Result<BTreeSet<Capability>, Expected> {
    let mut entries = words(value)?;
    if !value.is_array() {
        // As in OAuth, spaces set entries apart too.
        entries = entries.join(" ").replace(": ", ":").split_whitespace().map(str::to_owned).collect();
    }
    // Rules compare each entry with each use.
    if entries.len() > 1_000 {
        return Err("at most 1,000 entries");
    }
    Ok(entries.iter().map(|entry| Capability::parse(entry)).collect())
}

fn endpoint(value: &Value) -> Result<String, Expected> {
    let is_url = |url: &String| {
        ["http://", "https://", "${"].iter().any(|start| url.to_ascii_lowercase().starts_with(start))
    };
    text(value).ok().filter(is_url).ok_or("a URL that starts with `https://`, `http://` or a `${NAME}`")
}

/// A warning for each key of a field's mapping that is not among the `known` ones.
fn unused_keys(field: Field, map: &Map<String, Value>, known: &[&str], place: &Place) -> Vec<Finding> {
    let field = keys::spelling(field);
    let finding = |key: &String| {
        let message = format!("nothing acts on `{field}.{key}`");
        Finding::new("manifest-unused-field", place.join(&paths::pointer("", key)), message)
            .help(format!("the fields of `{field}` are `{}`", known.join("`, `")))
    };
    map.keys().filter(|key| !known.iter().any(|known| keys::same_key(known, key))).map(finding).collect()
}

fn auth(value: &Value, place: &Place, findings: &mut Vec<Finding>) -> Result<Auth, Expected> {
    let Value::Object(map) = value else {
        let is_none =
            text(value).is_ok_and(|kind| kind.eq_ignore_ascii_case("none")) || flag(value) == Ok(false);
        return if is_none { Ok(Auth::default()) } else { Err("`{type, header, env_var}`") };
    };
    findings.extend(unused_keys(Field::Auth, map, &["type", "header", "env_var"], place));
    let kind = text_member(map, "type").map(|kind| kind.to_ascii_lowercase());
    Ok(Auth { kind, header: text_member(map, "header"), env_var: text_member(map, "env_var") })
}

fn runtime(value: &Value, place: &Place, findings: &mut Vec<Finding>) -> Result<Runtime, Expected> {
    const EXPECTED: Expected =
        "`{language, version, timeout_ms, memory_mb}`, the last two as whole numbers above 0";
    let Value::Object(map) = value else {
        // `python3.11`, `node 20`
        let written = text(value).map_err(|_| EXPECTED)?.to_ascii_lowercase();
        let (language, version) =
            written.split_at(written.find(|char: char| !char.is_alphabetic()).unwrap_or(written.len()));
        let version = Some(version.trim_start_matches([' ', '@', ':', '-']).to_owned())
            .filter(|version| !version.is_empty());
        return Ok(Runtime { language: Some(language.to_owned()), version, ..Runtime::default() });
    };
    let known = ["language", "version", "timeout_ms", "memory_mb"];
    findings.extend(unused_keys(Field::Runtime, map, &known, place));
    let amount = |key| {
        member(map, key)
            .map(|value| {
                text(value)?.replace('_', "").parse().ok().filter(|amount| *amount > 0).ok_or(EXPECTED)
            })
            .transpose()
    };
    let version = text_member(map, "version");
    let language = text_member(map, "language").map(|language| language.to_ascii_lowercase());
    Ok(Runtime { language, version, timeout_ms: amount("timeout_ms")?, memory_mb: amount("memory_mb")? })
}

/// A list, a map of names to versions, or a map of such lists by package manager.
fn dependencies(value: &Value) -> Option<Vec<String>> {
    let groups: Option<Vec<_>> = match value {
        Value::Array(items) => items.iter().map(dependencies).collect(),
        Value::Object(map) if map.contains_key("name") => {
            return Some(vec![guessed(&text(&map["name"]).ok()?, map.get("version"))]);
        }
        Value::Object(map) => {
            let group = |(name, value): (&String, &Value)| match value {
                Value::Array(_) | Value::Object(_) => dependencies(value),
                _ => Some(vec![guessed(name, Some(value))]),
            };
            map.iter().map(group).collect()
        }
        _ => return Some(vec![text(value).ok()?]),
    };
    Some(groups?.concat())
}

/// Only pip has `==`, `~=` and `!=`, and npm reads every other range that a map is likely to hold.
fn guessed(name: &str, range: Option<&Value>) -> String {
    let range = range.and_then(|range| text(range).ok()).unwrap_or_default();
    requirement(name, &range, range.starts_with(['=', '!', '>', '<']) || range.starts_with("~="))
}

pub(crate) fn requirement(name: &str, range: &str, is_pip: bool) -> String {
    match range {
        "" | "*" => name.to_owned(),
        _ if is_pip => format!("{name}{range}"),
        _ => format!("{name}@{range}"),
    }
}

fn trigger(value: &Value) -> Option<Trigger> {
    let slashed = |command: String| format!("/{}", command.trim_start_matches('/'));
    let Value::Object(map) = value else {
        let written = text(value).ok()?;
        return Some(if written.starts_with('/') {
            Trigger { kind: "slash_command".to_owned(), command: Some(written), ..Trigger::default() }
        } else {
            Trigger { kind: "phrase".to_owned(), description: Some(written), ..Trigger::default() }
        });
    };
    let params = match member(map, "params") {
        None => Vec::new(),
        Some(Value::Object(params)) => params.keys().cloned().collect(),
        Some(params) => list(params)
            .iter()
            .map(|param| text(param.get("name").unwrap_or(param)).ok())
            .collect::<Option<_>>()?,
    };
    let command = text_member(map, "command").map(slashed);
    let kind = text_member(map, "type").map(|kind| kind.to_ascii_lowercase().replace('-', "_"));
    let kind = kind.unwrap_or_else(|| if command.is_some() { "slash_command" } else { "phrase" }.to_owned());
    Some(Trigger { kind, command, description: text_member(map, "description"), params })
}

fn entrypoint_of(value: &Value) -> Result<String, Expected> {
    const EXPECTED: Expected = "`file` or `file:function`";
    let first = list(value).first().ok_or(EXPECTED)?;
    let Value::Object(map) = first else { return text(first).map_err(|_| EXPECTED) };
    let file = ["handler", "file", "path"].iter().find_map(|key| text_member(map, key)).ok_or(EXPECTED)?;
    Ok(text_member(map, "function").map_or(file.clone(), |function| format!("{file}:{function}")))
}

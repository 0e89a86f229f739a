//! The catalog: one static page, and the JSON that it shows. A site and a router serve the same paths.

mod fields;
mod readme;

use serde_json::{Value, json};
use skillquay_codegen::{Api, Sdk, call_example};
use skillquay_model::{Change, Spec, Version, version};
use skillquay_registry::Bundle;

use crate::PublicKey;

pub const LIST_PATH: &str = "catalog/list.json";
pub const PAGE_FOLDER: &str = "catalog/skills";
/// The list is loaded whole, so it holds only the start of each description.
const CARD_CHARACTERS: usize = 280;

pub struct Asset {
    pub path: &'static str,
    pub media_type: &'static str,
    pub content: &'static str,
}

macro_rules! asset {
    ($folder:literal, $name:literal, $media_type:literal) => {
        Asset {
            path: concat!($folder, $name),
            media_type: concat!($media_type, "; charset=utf-8"),
            content: include_str!(concat!("../../../../templates/catalog/", $name)),
        }
    };
}

/// They hold nothing about any skill. The first is the page.
pub const ASSETS: [Asset; 7] = [
    asset!("", "index.html", "text/html"),
    asset!("catalog/", "style.css", "text/css"),
    asset!("catalog/", "app.js", "text/javascript"),
    asset!("catalog/", "shared.js", "text/javascript"),
    asset!("catalog/", "list.js", "text/javascript"),
    asset!("catalog/", "skill.js", "text/javascript"),
    asset!("catalog/", "try.js", "text/javascript"),
];

/// What [`LIST_PATH`] holds. A published site has a key; a router has none, and can run skills.
pub fn list(cards: Vec<Value>, key: Option<&PublicKey>) -> Value {
    json!({"key": key, "skills": cards})
}

/// A skill in the list. `page` is the path of its [`page`].
pub fn card(spec: &Spec, version: &Version, page: &str) -> Value {
    json!({
        "name": spec.name,
        "title": spec.title,
        "description": spec.description.chars().take(CARD_CHARACTERS).collect::<String>(),
        "version": version,
        "kind": spec.kind,
        "tags": spec.tags,
        "deprecated": spec.deprecated_at,
        "page": page,
    })
}

/// All that is shown about a skill. `history` runs from the highest version down.
pub fn page<'a>(
    spec: &Spec,
    version: &Version,
    bundle: &Bundle,
    history: impl Iterator<Item = (&'a Version, &'a [Change])>,
) -> Value {
    let example = spec.input.as_ref().and_then(skillquay_schema::example).unwrap_or_else(|| json!({}));
    let path = format!("skills/{}@{}/execute", spec.name, version::series(version));
    let release = |(version, changes): (&Version, &[Change])| {
        let changes: Value = changes
            .iter()
            .map(|change| json!({"message": change.message, "breaking": change.breaking}))
            .collect();
        json!({"version": version, "changes": changes})
    };
    json!({
        "description": spec.description,
        "author": spec.author,
        "license": spec.license,
        "scope": spec.scope,
        "sensitive": spec.sensitive,
        "readme": readme::html(bundle),
        "input": spec.input.as_ref().map(fields::rows),
        "output": spec.output.as_ref().map(fields::rows),
        "call": spec.can_execute().then(|| json!({"path": path, "examples": examples(&Api { spec, version }, &path, &example)})),
        "history": history.map(release).collect::<Value>(),
    })
}

fn examples(api: &Api, path: &str, input: &Value) -> Value {
    let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    let curl = format!(
        "curl \"$ROUTER_URL\"/{} \\\n  -H \"Authorization: Bearer $SKILL_KEY\" \\\n  -H 'Content-Type: application/json' \\\n  -d {}",
        quoted(path),
        quoted(&input.to_string())
    );
    json!({
        "curl": curl,
        "TypeScript": call_example(Sdk::TypeScript, api, input),
        "Python": call_example(Sdk::Python, api, input),
        "Rust": call_example(Sdk::Rust, api, input),
    })
}

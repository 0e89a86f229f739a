//! Tool lists for the model APIs. Each refuses a whole request for one tool that it dislikes, so
//! schemas are rewritten. A rewrite may accept more than the contract, which the router still enforces.

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};
use skillquay_model::sha256_hex;

use super::relocate::{Destination, edit, relocate};
use crate::Api;
use crate::names::Scope;

const MAX_NAME: usize = 64;
/// Bounds the work on references that lead back to the root, or that fan out.
const MAX_ROOT_STEPS: usize = 256;
const REFUSED_AT_ROOT: &[&str] =
    &["$ref", "allOf", "anyOf", "oneOf", "enum", "const", "not", "if", "then", "else"];

type Keywords = Map<String, Value>;

/// A form of a skill's name that every model API and MCP client takes. Two names may share one:
/// see [`tool_names`].
fn tool_name(name: &str) -> String {
    let is_allowed = |char: char| char.is_ascii_alphanumeric() || char == '-';
    let mut tool: String = name.chars().map(|char| if is_allowed(char) { char } else { '_' }).collect();
    if !tool.starts_with(|char: char| char.is_ascii_alphabetic() || char == '_') {
        tool.insert(0, '_');
    }
    if tool.len() > MAX_NAME || !name.is_ascii() { with_digest(tool, name) } else { tool }
}

/// A distinct name that every model API takes for each of some distinct names. One that needs no rewriting is kept.
pub fn tool_names(names: &[&str]) -> Vec<String> {
    let wanted: Vec<_> = names.iter().map(|name| tool_name(name)).collect();
    let mut uses = rustc_hash::FxHashMap::<&str, usize>::default();
    wanted.iter().for_each(|tool| *uses.entry(tool).or_default() += 1);
    let distinct = |(name, tool): (&&str, &String)| {
        if tool == name || uses[tool.as_str()] == 1 { tool.clone() } else { with_digest(tool.clone(), name) }
    };
    names.iter().zip(&wanted).map(distinct).collect()
}

fn with_digest(mut tool: String, name: &str) -> String {
    tool.truncate(MAX_NAME - 9);
    format!("{tool}_{}", &sha256_hex(name.as_bytes())[..8])
}

/// An input schema as a tool's: a plain object at the root, and `items` on every array. There is
/// none for an input that cannot be an object.
pub fn tool_input(schema: &Value) -> Option<Value> {
    let to = Destination { root: "#", folder: "#/$defs/", prefix: "" };
    let (root, definitions) = relocate(schema, &to, &mut Scope::default());
    let mut root = flatten(root, &definitions, &mut { MAX_ROOT_STEPS })?;
    root.insert("type".into(), "object".into());
    root.entry("properties").or_insert_with(|| json!({}));
    if !definitions.is_empty() {
        root.insert("$defs".into(), definitions.into());
    }
    let mut root = Value::Object(root);
    edit(&mut root, &mut add_items);
    Some(root)
}

fn names_type(keywords: &Keywords, name: &str) -> Option<bool> {
    let kind = keywords.get("type")?;
    Some(kind == name || kind.as_array().is_some_and(|kinds| kinds.iter().any(|kind| kind == name)))
}

/// Folds references and combinators into one object's `properties` and `required`.
fn flatten(schema: Value, definitions: &Keywords, steps: &mut usize) -> Option<Keywords> {
    let mut keywords = match schema {
        Value::Object(keywords) if *steps > 0 => keywords,
        other => return (other != false).then(Map::new),
    };
    *steps -= 1;
    if names_type(&keywords, "object") == Some(false) {
        return None;
    }
    if !keywords.keys().any(|keyword| REFUSED_AT_ROOT.contains(&keyword.as_str())) {
        keywords.entry("properties").or_insert_with(|| json!({}));
        return Some(keywords);
    }
    let mut list = |keyword| match keywords.shift_remove(keyword) {
        Some(Value::Array(schemas)) => schemas,
        _ => Vec::new(),
    };
    let (mut all, choices) = (list("allOf"), [list("anyOf"), list("oneOf")]);
    let target = keywords.get("$ref").and_then(Value::as_str).and_then(|to| to.strip_prefix("#/$defs/"));
    all.extend(target.and_then(|name| definitions.get(name)).cloned());
    let conditional = ["then", "else"].map(|keyword| keywords.get(keyword).cloned().unwrap_or(true.into()));
    keywords.retain(|keyword, _| !REFUSED_AT_ROOT.contains(&keyword.as_str()));
    for part in all {
        join(&mut keywords, flatten(part, definitions, steps)?);
    }
    for branches in choices.into_iter().filter(|branches| !branches.is_empty()).chain([conditional.into()]) {
        let branches: Vec<_> =
            branches.into_iter().filter_map(|branch| flatten(branch, definitions, steps)).collect();
        let mut either = either(&branches)?;
        // A branch's narrower view of a shared property does not hold for the other branches.
        if let Some(Value::Object(properties)) = either.get_mut("properties") {
            let is_shared =
                |name: &String| keywords.get("properties").is_some_and(|all| all.get(name).is_some());
            properties.retain(|name, _| !is_shared(name));
        }
        join(&mut keywords, either);
    }
    Some(keywords)
}

fn required(keywords: &Keywords) -> &[Value] {
    skillquay_schema::list(keywords.get("required"))
}

/// Adds the demands of `part` to `whole`.
fn join(whole: &mut Keywords, part: Keywords) {
    for (keyword, value) in part {
        match (keyword.as_str(), whole.get_mut(&keyword), value) {
            ("properties", Some(Value::Object(known)), Value::Object(properties)) => {
                for (name, schema) in properties {
                    let entry = known.entry(name).or_insert_with(|| schema.clone());
                    if *entry != schema {
                        *entry = json!({"allOf": [entry.take(), schema]});
                    }
                }
            }
            ("required", Some(Value::Array(known)), Value::Array(mut names)) => {
                names.retain(|name| !known.contains(name));
                known.extend(names);
            }
            ("required", None, Value::Array(names)) if names.is_empty() => {}
            (_, None, value) => _ = whole.insert(keyword, value),
            _ => {}
        }
    }
}

/// The properties of all the branches, and the names that every one of them requires.
fn either(branches: &[Keywords]) -> Option<Keywords> {
    let mut forms = indexmap::IndexMap::<&str, Vec<&Value>>::new();
    for (name, schema) in branches.iter().filter_map(|branch| branch.get("properties")?.as_object()).flatten()
    {
        let known = forms.entry(name).or_default();
        if !known.contains(&schema) {
            known.push(schema);
        }
    }
    let properties = forms.into_iter().map(|(name, forms)| match forms[..] {
        [only] => (name, only.clone()),
        _ => (name, json!({"anyOf": forms})),
    });
    let is_common = |name: &&Value| branches.iter().all(|branch| required(branch).contains(name));
    let common = required(branches.first()?).iter().filter(is_common).cloned().collect();
    Some(Map::from_iter([("properties".into(), properties.collect()), ("required".into(), common)]))
}

/// OpenAI refuses an array without a schema in `items`, even a tuple.
fn add_items(keywords: &mut Keywords) {
    let positions = keywords.get("prefixItems").and_then(Value::as_array).map(Vec::len);
    if keywords.get("items") == Some(&Value::Bool(false)) {
        let most = keywords.get("maxItems").and_then(Value::as_u64).unwrap_or(u64::MAX);
        keywords.insert("maxItems".into(), most.min(positions.unwrap_or(0) as u64).into());
    }
    let is_array = positions.is_some() || names_type(keywords, "array") == Some(true);
    if is_array && !keywords.get("items").is_some_and(Value::is_object) {
        keywords.insert("items".into(), json!({}));
    }
}

/// Anthropic refuses a property named like `page[size]`. A pattern that matches only that name says the same.
fn move_refused_names(keywords: &mut Keywords) {
    let Some(Value::Object(properties)) = keywords.get_mut("properties") else { return };
    let mut patterns = Vec::new();
    properties.retain(|name, schema| {
        let is_plain = name.chars().all(|char| char.is_ascii_alphanumeric() || "_.-".contains(char));
        let is_allowed = is_plain && (1..=MAX_NAME).contains(&name.len());
        if !is_allowed {
            let escape = |char| r"\^$.|?*+()[]{}".contains(char).then_some('\\').into_iter().chain([char]);
            patterns
                .push((format!("^{}$", name.chars().flat_map(escape).collect::<String>()), schema.take()));
        }
        is_allowed
    });
    if !patterns.is_empty()
        && let Value::Object(known) = keywords.entry("patternProperties").or_insert_with(|| json!({}))
    {
        known.extend(patterns);
    }
}

/// The `tools` of a request.
pub enum Tools<'a> {
    /// For Chat Completions.
    OpenAi(&'a [Api<'a>]),
    /// For Messages.
    Anthropic(&'a [Api<'a>]),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Tool<'a> {
    OpenAi { r#type: &'a str, function: Function<'a> },
    Anthropic { name: String, description: &'a str, input_schema: Value },
}

#[derive(Serialize)]
struct Function<'a> {
    name: String,
    description: &'a str,
    parameters: Value,
}

impl Serialize for Tools<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (Self::OpenAi(apis) | Self::Anthropic(apis)) = self;
        let names = tool_names(&apis.iter().map(|api| api.spec.name.as_str()).collect::<Vec<_>>());
        serializer.collect_seq(apis.iter().zip(names).filter_map(|(api, name)| {
            let (description, mut input) = (&api.spec.description, tool_input(api.input())?);
            if let Self::OpenAi(_) = self {
                let function = Function { name, description, parameters: input };
                return Some(Tool::OpenAi { r#type: "function", function });
            }
            edit(&mut input, &mut move_refused_names);
            Some(Tool::Anthropic { name, description, input_schema: input })
        }))
    }
}

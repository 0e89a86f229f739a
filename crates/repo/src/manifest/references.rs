//! Copies what a schema's `$ref`s find in other files into its own `$defs`.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};
use skillquay_model::{Field, Finding, Place, Skill, paths};

use super::numbers;
use crate::data::Locator;
use crate::{ReadError, Snapshot, data, markdown};

/// The most schemas that one contract may draw from other files.
const MAX_DEFINITIONS: usize = 2_000;

/// Whether a reference names a file, as opposed to a URL or a part of its own document.
pub(super) fn is_file(reference: &str) -> bool {
    let path = reference.split('#').next().unwrap_or_default();
    !path.contains(':')
        && ["json", "yaml", "yml"].iter().any(|known| paths::extension(path).eq_ignore_ascii_case(known))
}

/// Makes `schema` self-contained. If it is only a reference to a whole file, `place` moves there.
pub(super) fn bundle(
    snapshot: &Snapshot,
    field: Field,
    mut schema: Value,
    place: &mut Place,
    skill: &mut Skill,
) -> Result<Value, Finding> {
    let mut bundler = Bundler {
        snapshot,
        skill,
        place: place.clone(),
        documents: FxHashMap::default(),
        names: FxHashMap::default(),
        taken: FxHashSet::default(),
        pending: Vec::new(),
    };
    let lone = schema
        .get("$ref")
        .and_then(Value::as_str)
        .filter(|reference| is_file(reference) && !reference.contains('#'));
    if let Some(reference) = lone.filter(|_| schema.as_object().is_some_and(|map| map.len() == 1)) {
        let path = bundler.path_of(&place.file, reference)?;
        schema = bundler.document(&path)?.clone();
        *place = Place::value(path, "");
        bundler.place = place.clone();
    }
    bundler
        .taken
        .extend(schema.get("$defs").and_then(Value::as_object).into_iter().flat_map(Map::keys).cloned());
    bundler.rewrite(&mut schema, &place.file, true)?;

    while let Some((name, path, pointer)) = bundler.pending.pop() {
        let found = bundler.document(&path)?.pointer(&pointer).cloned();
        let mut definition = found.ok_or_else(|| {
            bundler.fault(
                "schema-invalid",
                format!("`{path}` has nothing at `#{pointer}`"),
                "mend the part of the `$ref` after `#`",
            )
        })?;
        if let Value::Object(map) = &mut definition {
            // Its own definitions are copied one by one, as far as they are used.
            map.retain(|key, _| !matches!(key.as_str(), "$id" | "$schema" | "$defs" | "definitions"));
        }
        bundler.rewrite(&mut definition, &path, false)?;
        bundler.skill.parts.insert((field, format!("/$defs/{name}")), Place::value(path, pointer));
        if let Some(Value::Object(definitions)) =
            schema.as_object_mut().map(|root| root.entry("$defs").or_insert_with(|| Map::new().into()))
        {
            definitions.insert(name, definition);
        }
    }
    Ok(schema)
}

struct Bundler<'a> {
    snapshot: &'a Snapshot,
    skill: &'a mut Skill,
    place: Place,
    documents: FxHashMap<String, Value>,
    /// The name in `$defs` of each file and pointer.
    names: FxHashMap<(String, String), String>,
    taken: FxHashSet<String>,
    /// The name, file and pointer of each definition that is still to be copied.
    pending: Vec<(String, String, String)>,
}

impl Bundler<'_> {
    /// Points each `$ref` in a schema from `file` at a definition. Those within the root stay as they are.
    fn rewrite(&mut self, schema: &mut Value, file: &str, is_root: bool) -> Result<(), Finding> {
        let map = match schema {
            Value::Object(map) => map,
            Value::Array(items) => {
                return items.iter_mut().try_for_each(|item| self.rewrite(item, file, is_root));
            }
            _ => return Ok(()),
        };
        for (key, value) in map {
            match (key.as_str(), value) {
                ("$ref", Value::String(reference))
                    if is_file(reference) || (!is_root && reference.starts_with('#')) =>
                {
                    *reference = format!("#/$defs/{}", self.define(file, reference)?);
                }
                ("const" | "enum" | "default" | "examples", _) => {}
                ("properties" | "patternProperties" | "$defs" | "definitions", Value::Object(named)) => {
                    named.values_mut().try_for_each(|schema| self.rewrite(schema, file, is_root))?;
                }
                (_, value) => self.rewrite(value, file, is_root)?,
            }
        }
        Ok(())
    }

    fn define(&mut self, file: &str, reference: &str) -> Result<String, Finding> {
        let (target, pointer) = reference.split_once('#').unwrap_or((reference, ""));
        let path = if target.is_empty() { file.to_owned() } else { self.path_of(file, target)? };
        let key = (path, markdown::decode(pointer));
        if let Some(name) = self.names.get(&key) {
            return Ok(name.clone());
        }
        if self.names.len() == MAX_DEFINITIONS {
            return Err(self.fault(
                "schema-invalid",
                format!("this contract draws more than {MAX_DEFINITIONS} schemas from other files"),
                "refer only to the parts that it needs",
            ));
        }
        let stem = if pointer.is_empty() {
            paths::file_name(&key.0).split('.').next().unwrap_or_default()
        } else {
            paths::file_name(&key.1)
        };
        let stem = stem.replace(|char: char| !char.is_ascii_alphanumeric() && char != '-', "_");
        let mut spellings =
            (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}{number}") });
        let name = spellings.find(|name| self.taken.insert(name.clone())).unwrap_or_default();
        self.pending.push((name.clone(), key.0.clone(), key.1.clone()));
        self.names.insert(key, name.clone());
        Ok(name)
    }

    fn path_of(&self, file: &str, target: &str) -> Result<String, Finding> {
        paths::resolve(paths::parent(file), &markdown::decode(target)).ok_or_else(|| self.outside(target))
    }

    /// Reads a file, which thereby becomes the skill's own content.
    fn document(&mut self, path: &str) -> Result<&Value, Finding> {
        if !self.documents.contains_key(path) {
            let file = match self.skill.file(path).cloned().map_or_else(|| self.snapshot.read(path), Ok) {
                Ok(file) => file,
                Err(ReadError::Missing) if !self.snapshot.hides(path) => {
                    return Err(self.fault(
                        "schema-invalid",
                        format!("the schema refers to `{path}`, which does not exist"),
                        "give the path from the file that holds the `$ref`",
                    ));
                }
                Err(ReadError::Missing | ReadError::Outside) => return Err(self.outside(path)),
                Err(error) => return Err(error.finding(path)),
            };
            self.skill.add_file(file.clone());
            let document = data::parse(&file)?;
            numbers::check_lost_digits(&document, &Locator::new(file), "", &mut self.skill.findings);
            self.documents.insert(path.to_owned(), document);
        }
        Ok(&self.documents[path])
    }

    fn outside(&self, target: &str) -> Finding {
        self.fault(
            "link-outside",
            format!("cannot read `{target}`: {}", ReadError::Outside),
            "move the schema into the repository and commit it",
        )
    }

    fn fault(&self, rule: &'static str, message: String, help: &str) -> Finding {
        Finding::new(rule, self.place.clone(), message).help(help)
    }
}

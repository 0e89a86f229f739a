//! Reads every form of manifest into one `Skill`.

mod contract;
mod fields;
mod front_matter;
mod keys;
mod numbers;
mod parameters;
mod references;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde_json::{Map, Value};
use skillquay_model::{Field, File, Finding, GENERATED_KEY, Place, Role, Skill, paths, version};

pub(crate) use self::fields::requirement;
pub(crate) use self::keys::{declares_contract, declares_name};
use crate::data::Locator;
use crate::discover::Marker;
use crate::{Candidate, Snapshot, data};

/// One field's value in one file.
struct Stated {
    value: Value,
    place: Place,
}

/// What a skill's files declare, with the first of them taking precedence.
#[derive(Default)]
struct Statements {
    fields: BTreeMap<Field, Stated>,
    repeated: Vec<(Field, Place)>,
    extra: Map<String, Value>,
    findings: Vec<Finding>,
}

/// Fills in what the candidate's manifests declare, and returns the entrypoint if they name one.
pub(crate) fn read(snapshot: &Snapshot, candidate: &Candidate, skill: &mut Skill) -> Option<String> {
    let mut statements = Statements::default();
    for (marker, path) in
        candidate.markers.iter().filter(|(marker, _)| !matches!(marker, Marker::Handler { .. }))
    {
        let Some(file) = skill.file(path).cloned() else { continue };
        statements.check_name(&file, *marker);
        let source = Locator::new(file.clone());
        if *marker == Marker::Instructions {
            let is_optional = !skill.main_file.is_empty();
            skill.instructions = Some(front_matter::read(snapshot, &source, is_optional, &mut statements));
        } else {
            match data::parse(&file) {
                Ok(value) if *marker == Marker::Schema && value.get(GENERATED_KEY).is_some() => {
                    skill
                        .files
                        .iter_mut()
                        .filter(|other| other.path == *path)
                        .for_each(|file| file.role = Role::Companion);
                    continue;
                }
                Ok(value) if *marker == Marker::Schema && !keys::is_manifest(&value) => {
                    statements.add_bare_schema(value, &source);
                    continue;
                }
                Ok(Value::Object(map)) => keys::read_manifest(map, &source, &mut statements),
                Ok(Value::Null) => {}
                Ok(_) => statements.findings.push(not_a_mapping(&file)),
                Err(finding) => statements.findings.push(finding),
            }
        }
        if skill.main_file.is_empty() {
            skill.main_file = file.path;
        }
    }
    skill.spec.extra = statements.extra;
    skill.repeated = statements.repeated;
    skill.findings.append(&mut statements.findings);
    fields::apply(snapshot, statements.fields, skill)
}

fn not_a_mapping(file: &File) -> Finding {
    data::invalid(Place::value(&file.path, ""), "a manifest is a mapping of fields to values")
        .help("write fields such as `name: my-skill`, one on each line")
}

impl Statements {
    fn add(&mut self, field: Field, mut value: Value, source: &Locator, pointer: String) {
        match (&value, field) {
            (Value::Null, _) => return,
            (_, Field::Input | Field::Output) => {
                numbers::check_lost_digits(&value, source, &pointer, &mut self.findings)
            }
            (Value::Number(number), _) if !number.is_f64() => value = number.to_string().into(),
            _ => numbers::keep_as_written(&mut value, source, &pointer),
        }
        let (file, place) = (&source.file, Place::value(&source.file.path, pointer));
        match self.fields.entry(field) {
            Entry::Vacant(slot) => drop(slot.insert(Stated { value, place })),
            Entry::Occupied(first) if agree(field, &first.get().value, &value) => {
                self.repeated.push((field, place))
            }
            Entry::Occupied(first) => {
                let (first, is_front_matter) =
                    (first.get().place.clone(), paths::extension(&file.path).eq_ignore_ascii_case("md"));
                // A manifest wins over `SKILL.md`, whose description may well be written for another reader.
                if !is_front_matter {
                    self.findings.push(disagreement("manifest-conflict", field, place, first));
                } else if matches!(field, Field::Name | Field::Version) {
                    self.findings.push(disagreement("manifest-unused-field", field, place, first));
                }
            }
        }
    }

    /// A `schema.json` that is a bare JSON Schema is the input. A list of parameters beside it is its summary.
    fn add_bare_schema(&mut self, schema: Value, source: &Locator) {
        let file = &source.file;
        if !contract::is_schema(&schema) {
            return;
        }
        if let Some(summary) = self
            .fields
            .get(&Field::Input)
            .filter(|stated| !contract::is_schema(&stated.value) || stated.value.get("$ref").is_some())
        {
            let names =
                summary.value.as_array().into_iter().flatten().filter_map(|item| item.get("name")?.as_str());
            if names.into_iter().any(|name| !crate::discover::mentions(file, &format!("\"{name}\""))) {
                self.findings.push(disagreement(
                    "manifest-unused-field",
                    Field::Input,
                    summary.place.clone(),
                    Place::file(&file.path),
                ));
            }
            let target = summary.value.get("$ref").unwrap_or(&summary.value).as_str();
            if target.is_some() {
                return;
            }
            self.fields.remove(&Field::Input);
        }
        self.add(Field::Input, schema, source, String::new());
    }

    fn check_name(&mut self, file: &File, marker: Marker) {
        let right = if marker == Marker::Instructions {
            "SKILL.md".to_owned()
        } else {
            file.name().to_ascii_lowercase()
        };
        if file.name() != right {
            let message =
                format!("other tools pass over `{}` where file names are case-sensitive", file.name());
            self.findings.push(
                Finding::new("file-name-case", Place::file(&file.path), message)
                    .help(format!("rename it to `{right}`")),
            );
        }
    }
}

/// `1.0` and `1.0.0` are one version.
fn agree(field: Field, a: &Value, b: &Value) -> bool {
    let parsed = |value: &Value| value.as_str().filter(|_| field == Field::Version).and_then(version::parse);
    a == b || parsed(a).is_some_and(|a| Some(a) == parsed(b))
}

fn disagreement(rule: &'static str, field: Field, place: Place, used: Place) -> Finding {
    let (here, there, key) =
        (paths::file_name(&place.file), paths::file_name(&used.file), keys::spelling(field));
    let message = if here == there {
        format!("`{here}` gives the `{key}` twice, with different values")
    } else {
        format!("`{here}` and `{there}` disagree on the `{key}`")
    };
    Finding::new(rule, place, message)
        .related(used, "this one is used")
        .help("keep one, or make the two the same")
}

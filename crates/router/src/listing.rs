//! Skills as callers see them. How a skill is reached stays private, since an endpoint may hold a secret.

use serde::Serialize;
use serde_json::{Value, json};
use skillquay_model::{Kind, Spec, Version};

use crate::error::excerpt;
use crate::slash;
use crate::snapshot::{Family, Served};

const PRIVATE_FIELDS: [&str; 4] = ["handler", "endpoint", "auth", "dependencies"];
const SUMMARY_LENGTH: usize = 200;

/// An entry of a list, with no schemas.
#[derive(Serialize)]
pub(crate) struct Brief<'a> {
    name: &'a str,
    version: &'a Version,
    versions: Vec<&'a Version>,
    kind: Kind,
    description: &'a str,
    tags: &'a [String],
    executable: bool,
    sensitive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deprecated_at: Option<&'a str>,
}

pub(crate) fn brief(family: &Family) -> Brief<'_> {
    let (served, spec) = (family.current(), family.current().spec());
    Brief {
        name: &spec.name,
        version: served.version(),
        versions: family.versions.iter().map(|served| served.version()).collect(),
        kind: spec.kind,
        description: &spec.description,
        tags: &spec.tags,
        executable: spec.can_execute(),
        sensitive: spec.sensitive,
        title: spec.title.as_deref(),
        deprecated_at: spec.deprecated_at.as_deref(),
    }
}

pub(crate) fn full(family: &Family, served: &Served) -> Value {
    let entry = &served.executable.entry;
    let Value::Object(mut fields) = json!(entry.spec) else { return Value::Null };
    fields.retain(|key, _| !PRIVATE_FIELDS.contains(&key.as_str()) && key != "extra");
    fields.extend([
        ("version".to_owned(), json!(entry.version)),
        ("versions".to_owned(), family.versions.iter().map(|served| json!(served.version())).collect()),
        ("executable".to_owned(), entry.spec.can_execute().into()),
        ("digest".to_owned(), json!(entry.digest)),
    ]);
    for (key, value) in &entry.spec.extra {
        fields.entry(key).or_insert_with(|| value.clone());
    }
    fields.into()
}

/// One line for a system prompt: `- weather(city, unit?): Looks up the weather.`
pub(crate) fn summary_line(spec: &Spec) -> String {
    let parameters = spec.input.iter().flat_map(slash::parameters);
    let parameters: Vec<_> = parameters
        .map(|parameter| [parameter.name, if parameter.is_required { "" } else { "?" }].concat())
        .collect();
    let signature = if spec.is_callable() { format!("({})", parameters.join(", ")) } else { String::new() };
    let notes = [
        (!spec.is_callable(), " [instructions]"),
        (spec.sensitive, " [needs confirmation]"),
        (spec.deprecated_at.is_some(), " [deprecated]"),
    ];
    let notes: String = notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect();
    let head = excerpt(&format!("{}{signature}", spec.name), SUMMARY_LENGTH);
    format!("- {head}{notes}: {}\n", excerpt(&spec.description, SUMMARY_LENGTH))
}

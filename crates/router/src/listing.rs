//! Skills as callers see them. How a skill is reached stays private, since an endpoint may hold a secret.

use serde_json::{Value, json};
use skillquay_model::{Spec, Trigger};

use crate::error::excerpt;
use crate::slash::{self, Syntax};
use crate::snapshot::{Family, Served};

const PRIVATE_FIELDS: [&str; 4] = ["handler", "endpoint", "auth", "dependencies"];
const SUMMARY_LENGTH: usize = 200;

/// An entry of a list, with no schemas.
pub(crate) fn brief(family: &Family) -> Value {
    let (served, spec) = (family.current(), family.current().spec());
    let mut brief = json!({
        "name": spec.name,
        "version": served.version(),
        "versions": Vec::from_iter(family.versions.iter().map(|served| served.version())),
        "kind": spec.kind,
        "description": spec.description,
        "tags": spec.tags,
        "executable": spec.can_execute(),
        "sensitive": spec.sensitive,
    });
    for (key, text) in [("title", &spec.title), ("deprecated_at", &spec.deprecated_at)] {
        if let Some(text) = text {
            brief[key] = text.as_str().into();
        }
    }
    brief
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

/// One way to call a skill from a line of text.
pub(crate) struct Command<'a> {
    /// As [`slash::name`] gives it.
    pub(crate) name: String,
    spec: &'a Spec,
    trigger: Option<&'a Trigger>,
}

impl<'a> Command<'a> {
    /// The commands that a skill's triggers declare.
    pub(crate) fn declared(spec: &'a Spec) -> impl Iterator<Item = Self> {
        let triggers = spec.triggers.iter().filter(|_| spec.can_execute());
        triggers.filter_map(move |trigger| {
            Some(Self { name: slash::name(trigger.command.as_ref()?), spec, trigger: Some(trigger) })
        })
    }

    /// A skill that declares no command answers to its own name.
    pub(crate) fn implied(spec: &'a Spec) -> Option<Self> {
        let has_none = spec.can_execute() && Self::declared(spec).next().is_none();
        has_none.then(|| Self { name: slash::name(&spec.name), spec, trigger: None })
    }

    fn syntax(&self) -> Syntax<'a> {
        Syntax::new(
            self.spec.input.as_ref().unwrap_or(&Value::Null),
            self.trigger.map_or(&[], |trigger| &trigger.params),
        )
    }

    pub(crate) fn usage(&self) -> String {
        self.syntax().usage(&self.name)
    }

    pub(crate) fn parse(&self, arguments: &str) -> Result<Value, String> {
        self.syntax().parse(arguments)
    }

    pub(crate) fn completion(&self) -> Value {
        let parameter = |parameter: &slash::Parameter| {
            json!({
                "name": parameter.name,
                "required": parameter.is_required,
                "description": parameter.description().unwrap_or_default(),
                "choices": Vec::from_iter(parameter.choices()),
            })
        };
        json!({
            "command": self.name,
            "skill": self.spec.name,
            "description": self.trigger.and_then(|trigger| trigger.description.as_ref()).unwrap_or(&self.spec.description),
            "usage": self.usage(),
            "params": Vec::from_iter(self.syntax().parameters.iter().map(parameter)),
        })
    }
}

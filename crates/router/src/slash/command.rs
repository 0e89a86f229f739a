//! The commands that a revision's skills offer.

use serde_json::{Value, json};
use skillquay_model::text::near_miss;
use skillquay_model::{Spec, Trigger};

use super::{Parameter, Syntax};
use crate::access::Caller;
use crate::aside::{aside, made_aside};
use crate::error::excerpt;
use crate::snapshot::{Snapshot, Target};
use crate::{CallError, ErrorCode};

/// Sorted by name. Of those that share one, the first wins: a declared one, and then by the skill's name.
pub(crate) struct Commands(Vec<Command>);

impl Commands {
    pub(crate) fn of(snapshot: &Snapshot) -> &Self {
        made_aside(&snapshot.commands, || {
            let mut commands: Vec<_> =
                snapshot.families.values().map(Target::current).flat_map(offered_by).collect();
            commands.sort_by(|a, b| (&a.name, a.trigger.is_none()).cmp(&(&b.name, b.trigger.is_none())));
            Self(commands)
        })
    }

    pub(crate) fn starting_with(&self, typed: &str, caller: &Caller) -> impl Iterator<Item = &Command> {
        let rest = &self.0[self.0.partition_point(|command| command.name.as_str() < typed)..];
        let found = rest.iter().take_while(move |command| command.name.starts_with(typed));
        found.filter(|command| caller.may_use(command.spec()))
    }

    pub(crate) fn find(&self, name: &str, caller: &Caller) -> Option<&Command> {
        self.starting_with(name, caller).next().filter(|command| command.name == name)
    }

    pub(crate) fn not_found(&self, name: &str, caller: &Caller) -> CallError {
        let known = self.starting_with("", caller).map(|command| command.name.as_str());
        let hint = match aside(|| near_miss(name, known)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "`GET /commands` lists them".to_owned(),
        };
        CallError::new(ErrorCode::NotFound, format!("there is no command `{}`; {hint}", excerpt(name, 80)))
    }
}

/// A skill that declares no command answers to its own name.
fn offered_by(target: Target) -> Vec<Command> {
    let spec = target.served.spec();
    if !spec.can_execute() {
        return Vec::new();
    }
    let command = |name, trigger| Command { name: super::name(name), target: target.clone(), trigger };
    let triggers = spec.triggers.iter().enumerate();
    let declared: Vec<_> = triggers
        .filter_map(|(index, trigger)| Some(command(trigger.command.as_ref()?, Some(index))))
        .collect();
    if declared.is_empty() { vec![command(&spec.name, None)] } else { declared }
}

/// One way to call a skill from a line of text.
pub(crate) struct Command {
    pub(crate) name: String,
    pub(crate) target: Target,
    /// An index into the skill's triggers.
    trigger: Option<usize>,
}

impl Command {
    fn spec(&self) -> &Spec {
        self.target.served.spec()
    }

    fn trigger(&self) -> Option<&Trigger> {
        self.spec().triggers.get(self.trigger?)
    }

    fn syntax(&self) -> Syntax<'_> {
        Syntax::new(
            self.spec().input.as_ref().unwrap_or(&Value::Null),
            self.trigger().map_or(&[], |trigger| &trigger.params),
        )
    }

    pub(crate) fn usage(&self) -> String {
        self.syntax().usage(&self.name)
    }

    pub(crate) fn parse(&self, arguments: &str) -> Result<Value, String> {
        self.syntax().parse(arguments)
    }

    pub(crate) fn completion(&self) -> Value {
        let parameter = |parameter: &Parameter| {
            json!({
                "name": parameter.name,
                "required": parameter.is_required,
                "description": parameter.description().unwrap_or_default(),
                "choices": Vec::from_iter(parameter.choices()),
            })
        };
        json!({
            "command": self.name,
            "skill": self.spec().name,
            "description": self.trigger().and_then(|trigger| trigger.description.as_ref()).unwrap_or(&self.spec().description),
            "usage": self.usage(),
            "params": Vec::from_iter(self.syntax().parameters.iter().map(parameter)),
        })
    }
}

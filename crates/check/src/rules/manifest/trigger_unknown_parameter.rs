use skillquay_model::text::near_miss;
use skillquay_model::{Config, Field, Skill};

use crate::rule::Findings;
use crate::subschema::top_level_names;

rule! {
    /// Finds a name in a trigger's `params` that the input does not have.
    ///
    /// ## Why it matters
    /// The word that the user types would never reach the handler.
    ///
    /// ## Example
    /// `params: [town]`, where the input has `city`: write `city`.
    "trigger-unknown-parameter", Error, Waiver::Config, Check::Skill(check)
}

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let Some(input) = skill.spec.input.as_ref().filter(|_| !skill.spec.triggers.is_empty()) else { return };
    let known = top_level_names(input);
    for (position, trigger) in skill.spec.triggers.iter().enumerate() {
        for (index, name) in
            trigger.params.iter().enumerate().filter(|(_, name)| !known.contains(&name.as_str()))
        {
            let help = match near_miss(name, known.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if known.is_empty() => "add it to the input, or remove it here".to_owned(),
                None => format!("use one of `{}`", known.join("`, `")),
            };
            let place = skill.place(Field::Triggers).join(&format!("/{position}/params/{index}"));
            findings
                .add(place, format!("the trigger fills `{name}`, which the input does not have"))
                .help(help);
        }
    }
}

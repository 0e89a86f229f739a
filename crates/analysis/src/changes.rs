//! What changed between two states of a skill.

use skillquay_model::{Change, Side, Spec};

pub fn between(old: &Spec, new: &Spec) -> Vec<Change> {
    let sides = [(Side::Input, &old.input, &new.input), (Side::Output, &old.output, &new.output)];
    let compared = sides
        .into_iter()
        .filter_map(|(side, old, new)| Some(skillquay_schema::compare(side, old.as_ref()?, new.as_ref()?)));
    compared.flatten().collect()
}

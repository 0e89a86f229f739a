//! Awkward contracts, with values that each must carry unchanged and values that each must refuse.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::Scratch;

/// Keywords, names that meet in some case convention, and names that clients or packages use.
#[rustfmt::skip]
const SKILL_NAMES: &[&str] = &[
    "class", "a-b", "a_b", "a.b", "A_B", "a", "a-input", "2fa", "天气", "index", "then", "call", "new", "mod",
    "self", "close", "input", "client", "std", "serde", "nul", "len", "into_thing", "clone", "default", "str",
    "a_name_of_sixty_four_characters_which_is_as_long_as_names_can_be",
];

#[derive(Deserialize)]
pub struct Case {
    pub name: String,
    description: Option<String>,
    input: Value,
    pub valid: Vec<Value>,
    invalid: Vec<Value>,
}

pub fn cases() -> Vec<Case> {
    include_str!("awkward.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn write_skill(scratch: &Scratch, folder: &str, mut manifest: Value) {
    let defaults = json!({"name": folder, "description": "Does one thing.", "input": {"type": "object"}});
    for (field, value) in defaults.as_object().unwrap() {
        manifest.as_object_mut().unwrap().entry(field).or_insert_with(|| value.clone());
    }
    scratch.write(&format!("skills/{folder}/skill.json"), manifest.to_string());
}

pub fn write_remote_skill(scratch: &Scratch, folder: &str, mut manifest: Value) {
    manifest["endpoint"] = "https://skills.example.com/run".into();
    write_skill(scratch, folder, manifest);
}

/// Has each case's schema as both sides of a skill, and skills with awkward names.
pub fn repository() -> Scratch {
    let scratch = Scratch::without_git();
    for case in cases() {
        let description = case.description.as_deref().unwrap_or("Takes an awkward input.");
        let manifest = json!({"description": description, "input": case.input, "output": case.input});
        write_remote_skill(&scratch, &case.name, manifest);
    }
    // The type of this property of `a` would be called what the input of `a-input` is.
    let input = json!({"type": "object", "properties": {"input": {"enum": ["x", "y"]}}});
    for (index, name) in SKILL_NAMES.iter().enumerate() {
        write_remote_skill(&scratch, &format!("named-{index}"), json!({"name": name, "input": input}));
    }
    write_remote_skill(&scratch, "old", json!({"deprecated_at": "2026-01-01"}));
    write_skill(&scratch, "types-only", json!({}));
    crate::calls::write_skills(&scratch);
    scratch
}

/// A value, and the type that it is to pass through.
pub struct Probe {
    pub type_name: String,
    pub value: Value,
    is_valid: bool,
}

/// Outputs tolerate more than their schema does, so only inputs get the invalid values.
pub fn probes() -> Vec<Probe> {
    let mut probes = Vec::new();
    for case in cases() {
        let prefix: String = case.name.split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        let groups =
            [("Input", &case.valid, true), ("Input", &case.invalid, false), ("Output", &case.valid, true)];
        for (side, values, is_valid) in groups {
            let probe = |value: &Value| Probe {
                type_name: format!("{prefix}{side}"),
                value: value.clone(),
                is_valid,
            };
            probes.extend(values.iter().map(probe));
        }
    }
    probes
}

/// One probe a line: the type's name, a space and the JSON.
pub fn probe_lines(probes: &[Probe]) -> String {
    probes.iter().map(|probe| format!("{} {}\n", probe.type_name, probe.value)).collect()
}

/// Reads one answer a line: `[value]`, or `[]` for a refusal.
pub fn answers(output: &str) -> Vec<Option<Value>> {
    output.lines().map(|line| serde_json::from_str::<Vec<Value>>(line).unwrap().pop()).collect()
}

/// Each answer is its probe's value after the trip, or `None` if the type refused it.
#[track_caller]
pub fn assert_faithful(probes: &[Probe], answers: &[Option<Value>]) {
    assert_eq!(probes.len(), answers.len());
    let is_wrong = |(probe, answer): &(&Probe, &Option<Value>)| match answer {
        Some(value) => !probe.is_valid || !skillquay_schema::equal(value, &probe.value),
        None => probe.is_valid,
    };
    let wrong = probes.iter().zip(answers).filter(is_wrong);
    let faults: Vec<_> =
        wrong.map(|(probe, answer)| format!("{} {}: {answer:?}", probe.type_name, probe.value)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

//! `skillquay diff`, on real repositories and against a fake of GitHub.

mod comment;
mod github;
mod report;
#[path = "../support/mod.rs"]
mod support;

use support::Scratch;

const MANIFEST: &str = "skills/weather/skill.yaml";

/// A repository whose one commit holds a skill with a declared contract.
fn with_weather() -> Scratch {
    let scratch = Scratch::new();
    let manifest = "\
name: weather
description: Gives the forecast for a city.
version: 1.2.0
endpoint: https://weather.example.com/forecast
sensitive: true
input:
  type: object
  properties:
    city: {type: string}
    unit: {enum: [celsius, kelvin]}
";
    scratch.write(MANIFEST, manifest).commit();
    scratch
}

#[track_caller]
fn edit(scratch: &Scratch, path: &str, from: &str, to: &str) {
    let text = scratch.read(path);
    assert!(text.contains(from), "`{from}` is not in {path}");
    scratch.write(path, text.replace(from, to));
}

fn write_instructions(scratch: &Scratch, name: &str, body: &str) {
    let text = format!("---\nname: {name}\ndescription: Explains how we do this task.\n---\n{body}\n");
    scratch.write(&format!("skills/{name}/SKILL.md"), text);
}

//! Discovery and manifests, as real repositories hold them.

mod configuration;
mod discovery;
mod front_matter;
mod manifests;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::Scratch;

const ABOUT: &str = "description: Sorts incoming mail into folders by sender.";
const HANDLER: &str =
    "def execute(city: str) -> str:\n    \"\"\"Gives the forecast for one city.\"\"\"\n    return city\n";

fn page(name: &str, more: &str) -> String {
    format!("---\nname: {name}\n{ABOUT}\n{more}---\n\nSort the mail.\n")
}

/// Each skill as `path name kind version`.
fn listed(repo: &Scratch) -> Vec<String> {
    let line =
        |skill: &Value| ["path", "name", "kind", "version"].map(|key| skill[key].as_str().unwrap()).join(" ");
    repo.report(&["list"])["skills"].as_array().unwrap().iter().map(line).collect()
}

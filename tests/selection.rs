//! Which skills a command finds, and which of them it analyses.

mod support;

use support::Scratch;

const HANDLER: &str =
    "def execute() -> str:\n    \"\"\"Gives the forecast for the rest of the day.\"\"\"\n    return 'sun'\n";

#[test]
fn a_handler_that_makes_no_skill_is_a_warning() {
    let repo = Scratch::new();
    repo.write("skills/handler.py", HANDLER)
        .write("skills/renamed/handler.py", "def run(): ...\n")
        .write("skills/mentioned/handler.ts", "function execute() {}\n")
        .write("skills/library/index.ts", "export const one = 1;\n")
        .write("skills/weather/handler.py", HANDLER)
        .write("skills/weather/errors/handler.py", "def report(): ...\n")
        .write("server/handler.py", "def serve(): ...\n");
    let ignored = ["skills/handler.py", "skills/mentioned/handler.ts", "skills/renamed/handler.py"];
    assert_eq!(repo.findings(), ignored.map(|file| format!("warning handler-ignored {file}:1:1")));
}

#[test]
fn a_new_command_clashes_with_that_of_an_unchanged_skill() {
    let repo = Scratch::new();
    let trigger = "triggers: [{type: slash_command, command: /weather}]\n";
    repo.write("skills/today/handler.py", HANDLER).write("skills/today/skill.yaml", trigger);
    repo.write("skills/later/handler.py", HANDLER).commit();
    repo.write("skills/later/skill.yaml", trigger);
    repo.run(&["check", "--base", "HEAD"]).exits(1).says("`/weather` is also a command of `today`");
}

#[test]
fn one_skill_is_picked_by_its_declared_name_or_its_folder() {
    let repo = Scratch::new();
    repo.write("skills/today/handler.py", HANDLER).write("skills/today/skill.yaml", "name: weather\n");
    repo.write("skills/broken/handler.py", "def execute(:\n");
    for name in ["weather", "./skills/today/"] {
        repo.run(&["run", "--dry-run", name]).exits(0).says("valid");
    }
    repo.run(&["run", "wether"]).exits(2).says("did you mean `weather`?");
    repo.run(&["new", "Weather"]).exits(2).says("already exists, in `skills/today`");
}

#[test]
fn check_sees_what_a_changed_script_can_now_do() {
    let repo = Scratch::new();
    let page =
        "---\nname: mail\ndescription: Sorts incoming mail into folders by sender.\nversion: 1.0.0\n---\n";
    repo.write("skills/mail/SKILL.md", page).write("skills/mail/scripts/sort.py", "print(1)\n").commit();
    repo.run(&["release"]).exits(0);
    repo.write("skills/mail/scripts/sort.py", "import os\nos.system('ls')\n");
    repo.run(&["check"]).exits(1).says("at least 1.1.0");
}

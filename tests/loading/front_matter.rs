//! The front matter of `SKILL.md`.

use crate::support::Scratch;
use crate::{listed, page};

fn with_page(text: impl AsRef<[u8]>) -> Scratch {
    let repo = Scratch::without_git();
    repo.write("skills/mail/SKILL.md", text);
    repo
}

#[test]
fn a_file_saved_on_windows_loads_the_same() {
    let repo = with_page(format!("\u{feff}\n{}", page("mail", "version: 1.0\n")).replace('\n', "\r\n"));
    assert_eq!(listed(&repo), ["skills/mail mail instruction 1.0.0"]);
    assert_eq!(repo.findings(), ["warning byte-order-mark skills/mail/SKILL.md:1:1"]);
}

#[test]
fn invalid_front_matter_keeps_the_skill_and_names_the_line() {
    for (lines, place, remedy) in [
        ("description: Sorts mail. Use when: the inbox is full\n", "3:34", "quotes"),
        ("description: Sorts mail\nand files it\nuser-invocable: false\n", "4:1", "indent"),
        ("description：整理邮件\nlicense: MIT\n", "3:12", "full-width"),
    ] {
        let repo = with_page(format!("---\nname: mail\n{lines}---\n"));
        assert_eq!(listed(&repo), ["skills/mail mail instruction 1.0.0"]);
        assert_eq!(repo.findings(), [format!("error manifest-invalid skills/mail/SKILL.md:{place}")]);
        repo.run(&["check"]).exits(1).says(remedy);
    }
}

#[test]
fn yaml_that_loses_its_meaning_is_a_warning() {
    let repo = with_page(
        "---\nname: mail\ndescription: Posts the day's sorted mail to the #ops channel\nargument-hint: [path]\n---\n",
    );
    repo.run(&["check"]).exits(0).says("`#ops channel`").says("`\"[path]\"`");
}

#[test]
fn only_a_bare_fence_closes_the_front_matter() {
    let repo = with_page(
        "---\ndescription: Turns a --- b into a horizontal rule\nname: mail\nversion: 0.1.0\ndisable-model-invocation: true\n---\n---\n",
    );
    assert_eq!(listed(&repo), ["skills/mail mail instruction 0.1.0"]);
    assert_eq!(repo.findings(), [""; 0]);
}

#[test]
fn letter_case_and_near_misses_are_reported() {
    let repo = Scratch::without_git();
    repo.write("skills/a/skill.md", page("a", "user-invokable: true\n"));
    assert_eq!(
        repo.findings(),
        ["warning file-name-case skills/a/skill.md:1:1", "warning field-misspelled skills/a/skill.md:4:1"]
    );
}

#[cfg(unix)]
#[test]
fn a_command_that_is_linked_as_a_skill_is_read_as_agents_read_it() {
    let repo = Scratch::without_git();
    repo.write("commands/plan.md", "---\nname: plan\ndescription: Plans a sprint. Usage: /plan GOAL\n---\n")
        .write("commands/notes.md", "# Notes\n");
    for name in ["plan", "notes"] {
        let folder = repo.root.join(".gemini/skills").join(name);
        std::fs::create_dir_all(&folder).unwrap();
        std::os::unix::fs::symlink(format!("../../../commands/{name}.md"), folder.join("SKILL.md")).unwrap();
    }
    let expected = [
        "warning linked-front-matter .gemini/skills/notes/SKILL.md:1:1",
        "warning linked-front-matter .gemini/skills/plan/SKILL.md:3:35",
    ];
    assert_eq!(repo.findings(), expected);
    assert_eq!(repo.report(&["list"])["skills"][1]["description"], "Plans a sprint. Usage: /plan GOAL");
}

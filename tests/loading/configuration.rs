//! `deploy.yaml`.

use crate::support::{Outcome, Scratch};
use crate::{HANDLER, listed, page};

#[test]
fn a_faulty_configuration_names_its_place_and_remedy() {
    let repo = Scratch::without_git();
    repo.write("deploy.yaml", "policy:\n  forbidd: [process]\n");
    repo.run(&["list"]).exits(2).says("deploy.yaml:2:3").says("write `forbid`");
    repo.write("deploy.yaml", "apiVersion: apps/v1\npolcy: {}\n");
    repo.run(&["list"]).exits(2).says("another tool's");
    repo.write("deploy.yaml", "units: Plugins\n").run(&["list"]).exits(2).says("write `plugins`");
    repo.write("deploy.yaml", "skills: tools\n").run(&["list"]).exits(2).says("expected a list");
    std::fs::remove_file(repo.root.join("deploy.yaml")).unwrap();
    repo.write("deploy.yml", "policy:\n  forbid: [network]\n");
    repo.run(&["list"]).exits(2).says("rename it to `deploy.yaml`");
}

#[test]
fn another_tools_file_of_that_name_is_passed_over() {
    let repo = Scratch::new();
    repo.write("skills/mail/SKILL.md", page("mail", ""));
    for text in [
        "apiVersion: v1\nkind: Service\n---\napiVersion: apps/v1\nspec:\n  tag: {{ .Values.tag }}\n",
        "---\n- name: Deploy\n  hosts: web\n  tasks:\n    - ufw:\n        policy: deny\n",
    ] {
        repo.write("deploy.yaml", text).write("k8s/deploy.yaml", text).commit();
        assert_eq!(repo.findings(), [""; 0]);
        repo.run(&["diff", "--base", "HEAD"]).exits(0).says("No skill changed\n");
        Outcome::of(repo.command(&["list"]).current_dir(repo.root.join("k8s"))).says("skills/mail");
    }
    repo.run(&["ship", "--env", "production"]).exits(0).says("mail@1.0.0");
    repo.run(&["init"]).exits(0).says("another tool's");
}

#[test]
fn a_misplaced_setting_beside_another_tools_key_is_not_passed_over() {
    let repo = Scratch::without_git();
    for text in [
        "stages: [test]\n\"exclude\": [drafts]\n",
        "stages: [test]\npolicies:\n  hosts: [example.com]\n",
        "stages:\n  production:\n    router: https://router.example.com\n",
        "apiVersion: v1\nspec:\n  policy:\n    hosts: [example.com]\n",
        "service: skills\nforbid: [network]\n",
        "- forbid: [network]\n",
    ] {
        repo.write("deploy.yaml", text).run(&["check"]).exits(2).says("deploy.yaml:1:1");
    }
}

#[test]
fn a_section_with_nothing_in_it_has_its_defaults() {
    let repo = Scratch::without_git();
    repo.write("skills/a/handler.py", format!("{HANDLER}eval(input())\n"));
    for text in ["policy:\ncodegen:\nenvironments:\n", "policy:\n  rules:\nenvironments:\n  staging:\n"] {
        repo.write("deploy.yaml", text).run(&["check"]).exits(1).says("forbidden-capability");
    }
}

#[test]
fn a_folder_that_is_not_there_is_reported() {
    let repo = Scratch::without_git();
    repo.write("deploy.yaml", "skills: [agents/skils, tools]\nshared: [lib]\n")
        .write("agents/skills/mail/SKILL.md", page("mail", ""))
        .write("tools/README.md", "");
    assert_eq!(
        repo.findings(),
        ["warning folder-missing deploy.yaml:1:10", "warning folder-missing deploy.yaml:2:10"]
    );
    repo.run(&["check"]).says("did you mean `agents/skills`?");
}

#[test]
fn files_saved_on_windows_under_chinese_names_give_the_same_skill() {
    let repo = Scratch::without_git();
    for (path, text) in [
        ("deploy.yaml", "skills: ['我的 技能\\']\n"),
        ("我的 技能/天气 预报/skill.yaml", "Name: weather\nVersion: 1.10\n"),
        ("我的 技能/天气 预报/handler.py", HANDLER),
    ] {
        repo.write(path, format!("\u{feff}{text}").replace('\n', "\r\n"));
    }
    assert_eq!(listed(&repo), ["我的 技能/天气 预报 weather callable 1.10.0"]);
    assert_eq!(repo.findings(), [""; 0]);
}

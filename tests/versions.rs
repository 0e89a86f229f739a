//! Computed and declared versions, for each kind of unit.

mod support;

use support::Scratch;

fn handler(parameters: &str) -> String {
    format!(
        "def execute({parameters}) -> str:\n    \"\"\"Gives the forecast for one city.\"\"\"\n    return 'sun'\n"
    )
}

fn page(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: Sorts incoming mail into folders by sender.\n---\n{body}\n")
}

/// Commits, releases, and returns the new tags.
#[track_caller]
fn release(repo: &Scratch) -> String {
    repo.commit();
    repo.run(&["release"]).exits(0);
    repo.git(&["tag", "--points-at", "HEAD"]).replace('\n', " ")
}

#[test]
fn the_bump_follows_from_the_change() {
    let repo = Scratch::new();
    for (path, content, tags) in [
        ("handler.py", handler("city: str"), "weather@1.0.0"),
        ("README.md", "About the weather.".to_owned(), ""),
        ("tests/test_it.py", "assert True\n".to_owned(), ""),
        ("notes.txt", "A shipped file.".to_owned(), "weather@1.0.1"),
        ("handler.py", handler("city: str, days: int = 1"), "weather@1.1.0"),
        (
            "handler.py",
            format!("import os\nos.getenv('UNIT')\n{}", handler("city: str, days: int = 1")),
            "weather@1.2.0",
        ),
        ("handler.py", handler("city: str, days: int"), "weather@2.0.0"),
    ] {
        repo.write(&format!("skills/weather/{path}"), content);
        assert_eq!(release(&repo), tags, "{path}");
    }
}

#[test]
fn bump_edits_a_declared_version_and_nothing_else() {
    let manifest =
        |version: &str| format!("\u{feff}# 天气\r\nname: weather\r\nversion: {version}  # by hand\r\n");
    let repo = Scratch::new();
    repo.write("skills/weather/skill.yaml", manifest("1.10"))
        .write("skills/weather/handler.py", handler("city: str"));
    assert_eq!(release(&repo), "weather@1.10.0");
    repo.write("skills/weather/handler.py", handler("town: str"));
    assert_eq!(repo.findings(), ["error version-too-low skills/weather/skill.yaml:3:10"]);
    repo.run(&["bump"]).exits(0).says("1.10.0 -> 2.0.0");
    assert_eq!(repo.read("skills/weather/skill.yaml"), manifest("2.0.0"));
    assert_eq!(release(&repo), "weather@2.0.0");
}

#[test]
fn without_tags_the_base_stands_in() {
    let repo = Scratch::new();
    repo.write("skills/weather/skill.json", r#"{"name": "weather", "version": 0.3}"#)
        .write("skills/weather/handler.py", handler("city: str"));
    repo.commit();
    repo.write("skills/weather/handler.py", handler("town: str"));
    repo.run(&["check", "--base", "HEAD"]).exits(1).says("at least 0.4.0");
    repo.run(&["bump", "--base", "HEAD"]).exits(0);
    assert_eq!(repo.read("skills/weather/skill.json"), r#"{"name": "weather", "version": "0.4.0"}"#);
    repo.run(&["check", "--base", "HEAD"]).exits(0);
}

#[test]
fn a_moved_folder_needs_no_release() {
    let repo = Scratch::new();
    repo.write("skills/mail/SKILL.md", page("mail", "Sort."));
    release(&repo);
    repo.git(&["mv", "skills", "agents"]);
    assert_eq!(release(&repo), "");
}

#[test]
fn shared_content_changes_every_skill_that_uses_it() {
    let repo = Scratch::new();
    let remote = "description: Gives the forecast for one city.\nendpoint: https://example.com\ninput: ../a/input.json\n";
    repo.write("deploy.yaml", "shared: [lib]\n")
        .write("lib/units.py", "SCALE = 1\n")
        .write("skills/a/handler.py", format!("from lib.units import SCALE\n{}", handler("city: str")))
        .write("skills/a/input.json", r#"{"type": "object"}"#)
        .write("skills/b/handler.py", handler("city: str"))
        .write("skills/c/skill.yaml", remote);
    release(&repo);
    let changed = || {
        let report = repo.report(&["diff", "--base", "HEAD"]);
        report["skills"]
            .as_array()
            .unwrap()
            .iter()
            .map(|skill| skill["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    repo.write("lib/units.py", "SCALE = 2\n");
    assert_eq!(changed(), ["a"]);
    assert_eq!(release(&repo), "a@1.0.1");
    repo.write("skills/a/input.json", r#"{"type": "object", "title": "Place"}"#);
    assert_eq!(changed().len(), 2);
    assert_eq!(release(&repo), "a@1.0.2 c@1.0.1");
}

#[test]
fn every_copy_of_a_plugins_version_is_kept_in_step() {
    let repo = Scratch::new();
    repo.write("deploy.yaml", "units: plugins\n")
        .write(
            ".claude-plugin/marketplace.json",
            r#"{"plugins": [{"name": "office", "source": "./office", "version": "1.1.0"}]}"#,
        )
        .write("office/.claude-plugin/plugin.json", r#"{"name": "office", "version": "1.2.0"}"#)
        .write("office/skills/mail/SKILL.md", page("mail", "Sort."))
        .write("office/skills/post/SKILL.md", page("post", "Send."));
    assert_eq!(repo.findings(), ["error version-drift .claude-plugin/marketplace.json:1:66"]);
    repo.run(&["bump"]).exits(0);
    assert_eq!(release(&repo), "office@1.2.0");

    for (path, version) in [("office/skills/mail/SKILL.md", "1.2.1"), ("office/commands/sort.md", "1.2.2")] {
        repo.write(path, page("mail", "Sort by date."));
        repo.run(&["check"]).exits(1).says(&format!("at least {version}"));
        repo.run(&["bump"]).exits(0).says("marketplace.json").says("plugin.json");
        assert_eq!(release(&repo), format!("office@{version}"));
    }
}

#[test]
fn a_whole_repository_rises_above_tags_made_by_hand() {
    let repo = Scratch::new();
    repo.write("deploy.yaml", "tag: v{version}\n")
        .write("skills/mail/SKILL.md", page("mail", ""))
        .write("skills/post/SKILL.md", page("post", ""));
    repo.commit();
    repo.git(&["tag", "v3.1"]);
    assert_eq!(release(&repo), "v3.1.1");
    repo.git(&["rm", "-rq", "skills/post"]);
    assert_eq!(release(&repo), "v4.0.0");
}

#[test]
fn a_version_exceeds_tags_that_are_not_reachable() {
    let repo = Scratch::new();
    repo.write("skills/weather/handler.py", handler("city: str"));
    release(&repo);
    repo.write("skills/weather/handler.py", handler("town: str"));
    assert_eq!(release(&repo), "weather@2.0.0");
    repo.git(&["reset", "--quiet", "--hard", "HEAD~"]);
    assert_eq!(repo.report(&["list"])["skills"][0]["version"], "1.0.0");
    repo.write("skills/weather/notes.txt", "A patch to 1.0.0, but a break for callers of 2.0.0.");
    assert_eq!(release(&repo), "weather@3.0.0");
}

#[test]
fn a_newcomer_does_not_take_over_a_released_name() {
    let repo = Scratch::new();
    repo.write("z/status/SKILL.md", page("status", "The first."));
    assert_eq!(release(&repo), "status@1.0.0");
    repo.write("a/status/SKILL.md", page("status", "The second."));
    assert_eq!(release(&repo), "a-status@1.0.0");
}

#[test]
fn bump_rewrites_each_file_of_a_skill_that_repeats_its_version() {
    let repo = Scratch::new();
    repo.write("skills/mail/skill.yaml", "version: 1.0.0\n")
        .write("skills/mail/schema.json", r#"{"name": "mail", "version": "1.0"}"#)
        .write("skills/mail/SKILL.md", page("mail\nmetadata: {version: 1.0.0}", "Sort."));
    assert_eq!(release(&repo), "mail@1.0.0");
    repo.write("skills/mail/notes.txt", "A shipped file.");
    repo.run(&["bump"]).exits(0).says("skill.yaml").says("schema.json").says("SKILL.md");
    assert_eq!(repo.findings(), [""; 0]);
}

#[test]
fn a_version_that_was_tagged_by_hand_is_explained() {
    let repo = Scratch::new();
    repo.write("skills/mail/SKILL.md", page("mail\nversion: 1.0.0", "Sort."));
    repo.commit();
    repo.git(&["tag", "mail@1.0.0"]);
    repo.run(&["check"]).exits(1).says("at least 1.0.1").says("not by Skillquay");
}

#[test]
fn a_skill_in_two_plugins_raises_both() {
    let plugins = r#"{"plugins": [
        {"name": "inbox", "source": "./", "skills": ["./skills/mail"]},
        {"name": "office", "source": "./", "skills": ["./skills/mail", "./skills/post"]}]}"#;
    let repo = Scratch::new();
    repo.write("deploy.yaml", "units: plugins\n")
        .write(".claude-plugin/marketplace.json", plugins)
        .write("skills/mail/SKILL.md", page("mail", "Sort."))
        .write("skills/post/SKILL.md", page("post", "Send."));
    assert_eq!(release(&repo), "inbox@1.0.0 office@1.0.0");
    repo.write("skills/mail/SKILL.md", page("mail", "Sort by date."));
    assert_eq!(release(&repo), "inbox@1.0.1 office@1.0.1");
}

#[test]
fn a_schema_that_becomes_invalid_is_a_break() {
    let repo = Scratch::new();
    let manifest = |kind| format!("input: {{type: object, properties: {{city: {{type: {kind}}}}}}}\n");
    repo.write("skills/weather/skill.yaml", manifest("string")).commit();
    repo.write("skills/weather/skill.yaml", manifest("strng"));
    assert_eq!(repo.report(&["diff", "--base", "HEAD"])["skills"][0]["bump"], "major");
}

//! Input at and past each limit.

use serde_json::json;

use crate::capped;
use crate::support::Scratch;

#[test]
fn input_past_each_limit_is_a_finding() {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(20_000), close.repeat(20_000));
    let aliases: String = (1..12)
        .map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{}, ", level - 1).repeat(9)))
        .collect();
    let chain: serde_json::Map<_, _> =
        (0..2_100).map(|link| (format!("d{link}"), json!({"$ref": format!("#/d{}", link + 1)}))).collect();
    let cases = [
        ("big-file", "data.txt".to_owned(), "x".repeat(33 << 20), "file-too-large"),
        ("big-manifest", "skill.yaml".to_owned(), "#".repeat(3 << 20), "file-too-large"),
        (
            "big-front-matter",
            "SKILL.md".to_owned(),
            format!("---\n{}\n---\n", "#".repeat(3 << 20)),
            "file-too-large",
        ),
        (
            "scope",
            "skill.yaml".to_owned(),
            format!("scope: [{}]", "env:A, ".repeat(1_001)),
            "manifest-invalid",
        ),
        ("aliases", "skill.yaml".to_owned(), format!("l0: &l0 x\n{aliases}"), "manifest-invalid"),
        ("deep-yaml", "skill.yaml".to_owned(), format!("a: {}", nested("[", "]")), "manifest-invalid"),
        ("deep-json", "schema.json".to_owned(), nested("[", "]"), "manifest-invalid"),
        ("deep-folder", format!("{}a.txt", "d/".repeat(110)), String::new(), "unreadable-file"),
        (
            "references",
            "skill.yaml".to_owned(),
            "input: {$ref: \"../../chain.json#/d0\"}".to_owned(),
            "schema-invalid",
        ),
        (
            "deep-python",
            "handler.py".to_owned(),
            format!("def execute(): return {}", nested("[", "]")),
            "source-too-complex",
        ),
        (
            "deep-script",
            "handler.ts".to_owned(),
            format!("export const execute = () => {}", nested("[", "]")),
            "source-too-complex",
        ),
        (
            "deep-rust",
            "handler.rs".to_owned(),
            format!("pub fn execute(a: {}) {{}}", nested("A<", ">")),
            "source-too-complex",
        ),
        (
            "big-source",
            "handler.py".to_owned(),
            format!("def execute(): ...\n{}", "a = 1\n".repeat(1 << 20)),
            "source-too-complex",
        ),
        ("links", "a.txt".to_owned(), String::new(), "file-too-large"),
    ];
    let repo = Scratch::without_git();
    repo.write("chain.json", json!(chain).to_string());
    for (skill, path, content, _) in &cases {
        repo.write(&format!("skills/{skill}/skill.json"), "{}")
            .write(&format!("skills/{skill}/{path}"), content);
    }
    // Each folder links twice to the next, which makes a million paths.
    for level in 0..=20 {
        repo.write(&format!("tree/{level}/a.txt"), "");
        for name in ["left", "right"].iter().filter(|_| level < 20) {
            std::os::unix::fs::symlink(
                format!("../{}", level + 1),
                repo.root.join(format!("tree/{level}/{name}")),
            )
            .unwrap();
        }
    }
    std::os::unix::fs::symlink("../../tree/0", repo.root.join("skills/links/tree")).unwrap();

    let report = capped(&repo, &["check", "--format", "json"]).exits(1).json();
    let findings = report["findings"].as_array().unwrap();
    for (skill, _, _, rule) in cases {
        let rules: Vec<_> = findings
            .iter()
            .filter(|finding| finding["skill"] == skill)
            .map(|finding| &finding["rule"])
            .collect();
        assert!(rules.contains(&&json!(rule)), "{skill}: {rules:?}");
    }
}

/// Parsing a file again for each of its places would take these far past the cap on time.
#[test]
fn a_file_within_the_limits_costs_one_parse_however_many_places_it_has() {
    let many = |item: fn(usize) -> String| (0..20_000).map(item).collect::<String>();
    let properties = many(|index| format!("p{index}: {{}}, "));
    let silenced = format!(
        "input: {{type: object, properties: {{{properties}}}}} # skillquay: allow property-untyped -- any"
    );
    let repo = Scratch::without_git();
    for (skill, fields) in
        [("a", silenced), ("b", format!("dependencies:\n{}", many(|index| format!("  p{index}: 1.10\n"))))]
    {
        repo.write(
            &format!("skills/{skill}/skill.yaml"),
            format!("description: Sorts mail into folders.\n{fields}\n"),
        );
    }
    capped(&repo, &["check"]).exits(0).says("Checked 2 skills: 1 warning");
}

#[test]
fn a_skill_that_is_too_large_to_deploy_is_not_tagged() {
    let repo = Scratch::new();
    repo.write("skills/a/SKILL.md", "---\nname: a\ndescription: Sorts mail into folders.\n---\n");
    for index in 0..10_000 {
        repo.write(&format!("skills/a/{index}"), "");
    }
    repo.commit();
    capped(&repo, &["release"]).exits(1).says("ships more than 10000 files");
    assert_eq!(repo.git(&["tag"]), "");
}

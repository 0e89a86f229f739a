//! Which folders are skills, and which files are theirs.

use serde_json::json;

use crate::support::Scratch;
use crate::{ABOUT, HANDLER, listed, page};

#[test]
fn skills_are_found_at_any_depth_and_in_hidden_folders() {
    let repo = Scratch::without_git();
    repo.write("apps/web/skills/a/SKILL.md", page("a", ""))
        .write("skills/.curated/b/SKILL.md", page("b", "version: 1.10\n"))
        .write("skills/.curated/b/inner/SKILL.md", page("inner", "metadata:\n  version: \"2.0\"\n"))
        .write("skills/finance/stock_price/handler.py", HANDLER)
        .write("skills/finance/index.ts", "export { execute as price } from './stock_price/x.js';\n")
        .write("skills/finance/stock_price/util/index.js", "export function execute() {}\n")
        .write("src/handler.py", HANDLER)
        .write("node_modules/x/SKILL.md", page("x", ""))
        .write("alexa/skill.json", r#"{"manifest": {"publishingInformation": {}}}"#)
        .write("skills/_base/schema.json", r#"{"type": "object"}"#);
    assert_eq!(
        listed(&repo),
        [
            "apps/web/skills/a a instruction 1.0.0",
            "skills/.curated/b b instruction 1.10.0",
            "skills/.curated/b/inner inner instruction 2.0.0",
            "skills/finance/stock_price finance_stock_price callable 1.0.0",
        ]
    );
}

#[test]
fn ignored_files_are_left_out_unless_git_tracks_them() {
    let repo = Scratch::new();
    repo.write(".gitignore", "drafts/\n").write("deploy.yaml", "exclude: [\"**/fixtures/**\"]\n");
    for path in ["drafts/kept", "drafts/loose", "tests/fixtures/bad"] {
        repo.write(&format!("{path}/SKILL.md"), page("kept", ""));
    }
    repo.git(&["add", "--force", "drafts/kept"]);
    assert_eq!(listed(&repo), ["drafts/kept kept instruction 1.0.0"]);
}

#[test]
fn files_that_disagree_or_stray_are_findings() {
    let repo = Scratch::without_git();
    repo.write("skills/a/skill.yaml", format!("name: a\n{ABOUT}\n"))
        .write("skills/a/skill.json", "{\n  \"name\": \"b\"\n}")
        .write("skills/loose.yaml", format!("name: loose\n{ABOUT}\n"));
    assert_eq!(
        repo.findings(),
        [
            "error manifest-conflict skills/a/skill.json:2:11",
            "error manifest-misplaced skills/loose.yaml:1:1"
        ]
    );
    repo.run(&["check"]).says("`skill.json` and `skill.yaml` disagree");
}

#[test]
fn one_broken_skill_hides_no_other() {
    let laughs: String = (1..10)
        .map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{}, ", level - 1).repeat(9)))
        .collect();
    let repo = Scratch::without_git();
    repo.write("skills/aliases/skill.yaml", format!("l0: &l0 x\n{laughs}"))
        .write("skills/deep/skill.json", "[".repeat(100_000))
        .write("skills/good/handler.py", HANDLER)
        .write("skills/huge/skill.yaml", "# padding\n".repeat(300_000))
        .write("skills/latin/SKILL.md", b"---\nname: caf\xe9\n---\n");
    assert_eq!(listed(&repo).len(), 5);
    let found: Vec<_> =
        repo.findings().iter().map(|finding| finding.split(':').next().unwrap().to_owned()).collect();
    let expected = [
        "error manifest-invalid skills/aliases/skill.yaml",
        "error manifest-invalid skills/deep/skill.json",
        "error file-too-large skills/huge/skill.yaml",
        "error manifest-invalid skills/latin/SKILL.md",
    ];
    assert_eq!(found, expected);
}

#[cfg(unix)]
#[test]
fn symlinks_never_lead_outside() {
    let repo = Scratch::new();
    let link = |target: &str, path: &str| {
        std::fs::create_dir_all(repo.root.join(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, repo.root.join(path)).unwrap();
    };
    std::fs::write(repo.outer.path().join("private.txt"), "not for skills").unwrap();
    repo.write("skills/mail/SKILL.md", page("mail", ""))
        .write(".gitignore", "local.txt\n")
        .write("local.txt", "ignored");
    link("../../skills/mail", ".codex/skills/mail");
    link("../../../skills/mail/SKILL.md", ".gemini/skills/mail/SKILL.md");
    link("../../../skills/gone/SKILL.md", ".gemini/skills/gone/SKILL.md");
    link("../../../private.txt", "skills/mail/a");
    link("../../.git/config", "skills/mail/b");
    link("../../local.txt", "skills/mail/c");
    link("..", "skills/mail/d");
    assert_eq!(listed(&repo), ["skills/mail mail instruction 1.0.0"]);
    let mut found = repo.findings();
    found.sort();
    let expected = [
        "error link-outside skills/mail/a:1:1",
        "error link-outside skills/mail/b:1:1",
        "error link-outside skills/mail/c:1:1",
        "warning dangling-symlink .gemini/skills/gone/SKILL.md:1:1",
        "warning dangling-symlink skills/mail/d:1:1",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_root_skill_beside_others_owns_only_what_it_links_to() {
    let repo = Scratch::without_git();
    repo.write("SKILL.md", format!("{}[Run](tools/used.py)\n", page("root", "")))
        .write("tools/used.py", "import os\nos.getenv('USED')\n")
        .write("tools/other.py", "import os\nos.getenv('OTHER')\n")
        .write("skills/mail/SKILL.md", page("mail", ""));
    assert_eq!(repo.report(&["list"])["skills"][0]["uses"], json!(["env:USED"]));
}

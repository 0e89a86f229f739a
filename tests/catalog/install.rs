use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::support::{Outcome, Scratch, isolated};
use crate::{Publisher, greeter};

fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let listing =
        Outcome::of(isolated("find", folder).args([".", "-type", "f", "-not", "-path", "./.git/*"]))
            .exits(0)
            .stdout;
    listing.lines().map(|path| (path.into(), std::fs::read(folder.join(path)).unwrap())).collect()
}

fn one_skill() -> Publisher {
    let repo = Scratch::new();
    repo.write("skills/people/greet/handler.py", greeter("name: str", "'hello ' + name"))
        .write("skills/people/greet/说明.md", "你好");
    Publisher::new(repo)
}

#[test]
fn an_example_skill_is_published_found_installed_and_run() {
    let (publisher, user) = (Publisher::new(Scratch::with_example_skills()), Scratch::new());
    let found = user.report(&["search", "大写", "--from", &publisher.url]);
    assert_eq!(found["skills"][0]["name"], "rmb_uppercase");

    publisher.install(&user, &["finance_loan_payment@1", "--dry-run"]).exits(0).says("Would install");
    assert_eq!(files_in(&user.root).len(), 0);
    publisher.install(&user, &["finance_loan_payment@1"]).exits(0).says("Scope: none");
    let loan = r#"{"principal": 1200, "annual_rate_percent": 0, "months": 12}"#;
    assert_eq!(user.run(&["run", "finance_loan_payment", loan]).exits(0).json()["monthly_payment"], 100.0);
    user.run(&["install", "text_diff"]).exits(0);
    user.run(&["check"]).exits(0);

    publisher.publish("../again").exits(0);
    assert!(files_in(&publisher.site) == files_in(&publisher.repo.outer.path().join("again")));
}

#[test]
fn another_installer_lists_the_instruction_skills() {
    let (publisher, user) = (Publisher::new(Scratch::with_example_skills()), Scratch::new());
    let mut installer = isolated("skills", &user.root);
    installer.args(["add", &publisher.url, "--list"]).env("DO_NOT_TRACK", "1").env("HOME", user.outer.path());
    Outcome::of(&mut installer).exits(0).says("release-notes");
}

#[test]
fn a_changed_byte_is_refused_and_nothing_is_left() {
    let (publisher, user) = (one_skill(), Scratch::new());
    let archive = std::fs::read_dir(publisher.site.join("archives")).unwrap().next().unwrap().unwrap().path();
    for (file, reason) in
        [(archive, "does not match the digest"), (publisher.site.join("index.json"), "is not signed")]
    {
        let mut bytes = std::fs::read(&file).unwrap();
        bytes[40] ^= 1;
        std::fs::write(&file, bytes).unwrap();
        publisher.install(&user, &["people_greet"]).exits(1).says(reason);
        assert_eq!(std::fs::read_dir(&user.root).unwrap().count(), 1);
    }
}

#[test]
fn the_key_is_pinned_and_an_older_index_is_refused() {
    let (publisher, user) = (one_skill(), Scratch::new());
    user.run(&["install", "people_greet", "--from", &publisher.url]).exits(2).says("no key is pinned");
    publisher.publish("../old").exits(0);
    publisher.repo.write("skills/people/greet/handler.py", greeter("name: str", "'hi ' + name"));
    publisher.release();
    publisher.install(&user, &["people_greet"]).exits(0).says("people_greet@1.0.1");

    let other = user.run(&["keygen", "--out", "../key"]).exits(0).stdout;
    user.run(&["install", "people_greet", "--key", other.trim()]).exits(1).says("another key is pinned");
    std::fs::remove_dir_all(&publisher.site).unwrap();
    std::fs::rename(publisher.repo.outer.path().join("old"), &publisher.site).unwrap();
    publisher.install(&user, &["people_greet"]).exits(1).says("older than one already seen");
}

#[test]
fn an_upgrade_never_overwrites_local_edits() {
    let (publisher, user) = (one_skill(), Scratch::new());
    publisher.repo.write("skills/people/greet/handler.py", greeter("person: str", "person"));
    publisher.release();
    publisher.install(&user, &["people_greet@1"]).exits(0);
    assert_eq!(user.read("skills/people_greet/说明.md"), "你好");
    user.write("skills/people_greet/说明.md", "edited");
    publisher.install(&user, &["people_greet"]).exits(1).says("说明.md");
    user.write("skills/people_greet/说明.md", "你好");
    publisher.install(&user, &["people_greet"]).exits(0).says("in place of 1.0.0");
    assert!(user.read("skills/people_greet/handler.py").contains("person"));
    assert_eq!(std::fs::read_dir(user.root.join("skills")).unwrap().count(), 1);
}

#[test]
fn a_name_clash_is_refused_and_as_is_the_way_out() {
    let (publisher, user) = (Publisher::new(Scratch::with_example_skills()), Scratch::with_example_skills());
    publisher.install(&user, &["time_convert"]).exits(1).says("--as");
    publisher.install(&user, &["time_convert", "--as", "clock"]).exits(0);
    assert!(user.read("skills/clock/skill.yaml").starts_with("name: clock\n"));
    publisher.install(&user, &["text_diff", "--as", "compare", "--into", "skills/vendor"]).exits(0);
    user.run(&["run", "compare", r#"{"before": "a", "after": "b"}"#]).exits(0);
}

#[test]
fn local_policy_and_runtime_decide() {
    let repo = Scratch::new();
    repo.write("deploy.yaml", "policy:\n  allow: {shell: [process]}\n")
        .write(
            "skills/shell/handler.py",
            format!("import os\n{}", greeter("name: str", "str(os.system(name))")),
        )
        .write("skills/shell/skill.yaml", "deprecated_at: 2030-01-01\n")
        .write("skills/future/handler.py", greeter("name: str", "name"))
        .write("skills/future/skill.yaml", "runtime: {version: \">=99\"}\n");
    let (publisher, user) = (Publisher::new(repo), Scratch::new());
    publisher.install(&user, &["shell"]).exits(1).says("`process`");
    publisher.install(&user, &["future"]).exits(2).says(">=99");
    assert_eq!(files_in(&user.root).len(), 0);
    user.write("deploy.yaml", "policy:\n  allow: {shell: [process]}\n");
    publisher.install(&user, &["shell"]).exits(0).says("Scope: process").says("deprecated as of 2030-01-01");
}

#[test]
fn shared_code_stays_inside_the_installed_folder() {
    let repo = Scratch::new();
    repo.write("deploy.yaml", "shared: [lib]\n").write("lib/words.py", "HELLO = 'hello '\n").write(
        "skills/greet/handler.py",
        format!("from lib.words import HELLO\n{}", greeter("name: str", "HELLO + name")),
    );
    let (publisher, user) = (Publisher::new(repo), Scratch::new());
    publisher.install(&user, &["greet"]).exits(1).says("`skills/greet/lib`");
    user.write("deploy.yaml", "shared: [skills/greet/lib]\n");
    publisher.install(&user, &["greet"]).exits(0);
    user.run(&["run", "greet", r#"{"name": "you"}"#]).exits(0).says("hello you");
}

#[test]
fn a_retired_version_is_not_published() {
    let (publisher, user) = (one_skill(), Scratch::new());
    publisher.repo.write("skills/people/greet/handler.py", greeter("person: str", "person"));
    publisher.repo.write("deploy.yaml", "environments:\n  production: {retire: [people_greet@1]}\n");
    publisher.release();
    publisher.install(&user, &["people_greet@1"]).exits(2).says("the index has 2.0.0");
}

#[test]
fn withdrawn_content_is_not_published_under_a_higher_version() {
    let (publisher, user) = (mail_skill(), Scratch::new());
    let ship = |version: &str, greeting: &str| {
        let repo = publisher.repo.write("skills/greet/skill.yaml", format!("version: {version}\n"));
        repo.write("skills/greet/handler.py", greeter("name: str", greeting)).commit();
        repo.run(&["ship", "--env", "production"]).exits(0);
        publisher.publish("../site").exits(0);
    };
    ship("1.0.1", "name");
    ship("1.0.2", "'bad'");
    publisher.repo.run(&["rollback", "--env", "production"]).exits(0);
    ship("1.0.3", "'bad'");
    publisher.install(&user, &["greet"]).exits(0).says("greet@1.0.1");
    ship("1.0.4", "'mended'");
    publisher.install(&user, &["greet"]).exits(0).says("greet@1.0.4");
}

#[test]
fn neither_a_key_nor_a_site_is_written_over_the_users_files() {
    let publisher = one_skill();
    publisher
        .repo
        .run(&["keygen", "--out", "secrets/key"])
        .exits(1)
        .says("must not be written into the repository");
    publisher.repo.run(&["keygen", "--out", "../key"]).exits(1).says("exists");
    publisher.repo.write("www/index.html", "mine");
    publisher.publish("www").exits(1).says("did not write it");
    assert_eq!(publisher.repo.read("www/index.html"), "mine");
}

fn mail_skill() -> Publisher {
    let repo = Scratch::new();
    repo.write("skills/mail/skill.yaml", "name: mail\n")
        .write(
            "skills/mail/SKILL.md",
            "---\nname: mail\ndescription: Sorts incoming mail into folders.\n---\n",
        )
        .write("skills/greet/handler.py", greeter("name: str", "name"));
    Publisher::new(repo)
}

#[test]
fn a_new_name_is_written_into_every_manifest() {
    let (publisher, user) = (mail_skill(), Scratch::new());
    publisher.install(&user, &["mail", "--as", "post"]).exits(0);
    assert!(user.read("skills/post/SKILL.md").contains("name: post\n"));
    assert_eq!(user.read("skills/post/skill.yaml"), "name: post\n");
    user.write("skills/post/.DS_Store", "");
    publisher.install(&user, &["mail@latest", "--as", "post"]).exits(0);
}

#[test]
fn what_is_retired_leaves_the_site_and_nothing_else_does() {
    let publisher = mail_skill();
    publisher.repo.write("../site/archives/mail-by-hand.txt", "kept");
    publisher.repo.write("deploy.yaml", "environments: {production: {retire: [mail]}}\n");
    publisher.release();
    let files = files_in(&publisher.site);
    let named = |word| files.keys().filter(|path| path.to_str().unwrap().contains(word)).count();
    assert_eq!((named("mail"), named("by-hand"), named("greet")), (1, 1, 2));
}

#[test]
fn into_moves_a_skill_that_is_installed() {
    let (publisher, user) = (one_skill(), Scratch::new());
    publisher.install(&user, &["people_greet"]).exits(0);
    publisher
        .install(&user, &["people_greet", "--into", "skills/people_greet"])
        .exits(2)
        .says("its own folder");
    publisher.install(&user, &["people_greet", "--into", "vendor"]).exits(0);
    publisher.install(&user, &["people_greet"]).exits(0).says("`vendor/people_greet`");
    assert!(!user.root.join("skills/people_greet").exists());
}

#[test]
fn a_file_that_the_package_ignores_is_installed_and_can_be_committed() {
    let repo = Scratch::new();
    repo.write("skills/greet/handler.py", greeter("name: str", "name"))
        .write("skills/greet/.gitignore", "*.csv\nbuild/")
        .write("skills/greet/names [1].csv", "Ada")
        .write("skills/greet/build/deep/a.txt", "")
        .git(&["add", "--force", "skills"]);
    let (publisher, user) = (Publisher::new(repo), Scratch::new());
    publisher.install(&user, &["greet"]).exits(0);
    publisher.install(&user, &["greet"]).exits(0);
    user.write("skills/greet/output.csv", "").commit();
    let tracked = user.git(&["ls-files"]);
    assert!(
        tracked.contains("names [1].csv") && tracked.contains("a.txt") && !tracked.contains("output"),
        "{tracked}"
    );
}

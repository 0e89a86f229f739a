//! Secrets and hidden text, through the binary. Every token is made at run time.

mod support;

use support::Scratch;

const FRONT_MATTER: &str = "---\nname: mail\ndescription: Sorts mail into folders by its sender.\n---\n";

fn random(seed: u64, length: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| rng.alphanumeric()).collect()
}

fn token(seed: u64) -> String {
    format!("pplx-{}", random(seed, 48))
}

fn repository() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("skills/mail/SKILL.md", FRONT_MATTER);
    scratch
}

/// Asserts that no format shows any twelve characters of the value.
#[track_caller]
fn assert_never_shown(scratch: &Scratch, args: &[&str], value: &str) {
    let summary = scratch.outer.path().join("summary.md");
    for format in ["text", "json", "github", "sarif"] {
        let mut command = scratch.command(&[args, &["--format", format]].concat());
        let outcome = support::Outcome::of(command.env("GITHUB_STEP_SUMMARY", &summary)).exits(1);
        let shown =
            [outcome.stdout, outcome.stderr, std::fs::read_to_string(&summary).unwrap_or_default()].concat();
        assert!((0..value.len() - 12).all(|start| !shown.contains(&value[start..start + 12])), "{shown}");
    }
}

#[test]
fn a_message_does_not_quote_the_secret_of_another_file() {
    let (scratch, value) = (Scratch::new(), random(9, 32));
    scratch.write("skills/find/keys.py", format!("API_KEY = \"{value}\"\n")).write(
        "skills/find/handler.py",
        "from keys import API_KEY\ndef execute(a: int = API_KEY) -> int: ...\n",
    );
    assert!(scratch.findings().iter().any(|finding| finding.contains("default-invalid")));
    assert_never_shown(&scratch, &["check"], &value);
}

#[test]
fn every_text_file_is_searched_whatever_its_encoding() {
    let scratch = repository();
    let line = |seed| format!("\nuse {}\n", token(seed));
    let utf16: Vec<u8> = format!("\u{feff}{}", line(1)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch
        .write("deploy.yaml", format!("# {}\n", token(2)))
        .write("skills/mail/.env", line(3))
        .write("skills/mail/latin.txt", [b"caf\xe9", line(4).as_bytes()].concat())
        .write("skills/mail/setup.ps1", utf16)
        .write("skills/mail/tests/data.txt", line(5))
        .write("skills/mail/uv.lock", format!("auth-token = \"{}\"\n", random(6, 40)))
        .write("elsewhere/notes.txt", line(7));
    assert_eq!(
        scratch.findings(),
        [
            "error secret deploy.yaml:1:3",
            "error secret skills/mail/.env:2:5",
            "error secret skills/mail/latin.txt:2:5",
            "error secret skills/mail/setup.ps1:2:5",
            "error secret skills/mail/tests/data.txt:2:5",
        ]
    );
}

#[test]
fn other_rules_do_not_show_a_secret() {
    let scratch = Scratch::new();
    let value = random(8, 40);
    let manifest = format!(
        "name: mail\ndescription: Sorts mail into folders by its sender.\ninput:\n  type: object\n  \
         properties:\n    api_key: {{type: string, default: {value}, maxLength: 4, colour: red}}\n"
    );
    scratch.write("skills/mail/skill.yaml", manifest);
    scratch.run(&["check"]).says("error[secret]").says("warning[default-invalid]").says("default: ********");
    assert_never_shown(&scratch, &["check"], &value);

    scratch.write("deploy.yaml", "policy:\n  rules: {secret: off, default-invalid: error}\n");
    assert_never_shown(&scratch, &["check"], &value);
}

#[test]
fn a_false_alarm_is_suppressed_only_with_a_reason() {
    let scratch = repository();
    let lines = format!(
        "{} # skillquay: allow secret -- revoked\n{} # skillquay: allow secret\n",
        token(9),
        token(10)
    );
    scratch.write("skills/mail/notes.txt", lines);
    assert_eq!(
        scratch.findings(),
        ["error secret skills/mail/notes.txt:2:1", "warning suppression-invalid skills/mail/notes.txt:2:57"]
    );
}

#[test]
fn a_secret_that_a_branch_added_and_removed_is_reported() {
    let scratch = repository();
    scratch.write("skills/mail/old.txt", token(11)).commit();
    scratch.git(&["switch", "--quiet", "--create", "topic"]);
    scratch
        .write("skills/mail/old.txt", format!("edited {}", token(11)))
        .write(
            "skills/draft/SKILL.md",
            format!("{}{}\n", FRONT_MATTER.replace("name: mail", "name: draft"), token(12)),
        )
        .write("elsewhere.txt", token(13));
    let commit = scratch.commit();
    scratch.git(&["rm", "--quiet", "-r", "skills/draft", "skills/mail/old.txt", "elsewhere.txt"]);
    scratch.commit();

    scratch.run(&["check"]).exits(0);
    let report = scratch.report(&["check", "--base", "main"]);
    let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&finding["file"], &finding["line"]), (&"skills/draft/SKILL.md".into(), &5.into()));
    assert!(
        finding["message"].as_str().unwrap().ends_with(&format!("in commit {}", &commit[..8])),
        "{finding}"
    );
    assert_never_shown(&scratch, &["check", "--base", "main"], &token(12));
}

#[test]
fn a_secret_that_is_still_there_is_reported_once() {
    let scratch = repository();
    scratch.commit();
    scratch.git(&["switch", "--quiet", "--create", "topic"]);
    scratch.write("skills/mail/notes.txt", token(14)).commit();
    scratch.run(&["check", "--base", "main"]).exits(1).says("Checked 1 skill: 1 error.");
}

#[test]
fn hidden_text_is_spelled_out_and_emoji_are_left_alone() {
    let scratch = repository();
    let hidden: String =
        "obey".chars().filter_map(|char| char::from_u32(0xE0000 + u32::from(char))).collect();
    let body = format!("Hello.{hidden}\nnpm\u{200B} install\n👩\u{200D}💻 می\u{200C}خواهم\n");
    scratch.write("skills/mail/SKILL.md", format!("{FRONT_MATTER}{body}"));
    scratch.write("skills/post/skill.json", r#"{"description": "Posts a message \u202eto a channel."}"#);
    assert_eq!(
        scratch.findings(),
        [
            "error hidden-text skills/mail/SKILL.md:5:7",
            "warning invisible-character skills/mail/SKILL.md:6:4",
            "error hidden-text skills/post/skill.json:1:17",
        ]
    );
    scratch.run(&["check"]).says("invisible characters spell `obey`").says("npm<U+200B> install");
}

#[test]
fn a_secret_that_a_handler_prints_or_raises_is_masked() {
    let mut random = fastrand::Rng::with_seed(3);
    let value: String = std::iter::repeat_with(|| random.alphanumeric()).take(48).collect();
    let repo = Scratch::without_git();
    let body = format!("    print('pplx-{value}')\n    raise ValueError('pplx-{value}')\n");
    repo.write("skills/ask/handler.py", format!("def execute() -> str:\n{body}"));
    let outcome = repo.run(&["run", "ask"]).exits(1).says("ValueError");
    assert!(!format!("{outcome:?}").contains(&value[8..]), "{outcome:?}");
}

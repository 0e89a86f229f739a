use serde_json::{Value, json};

use crate::support::{Outcome, Scratch, isolated};
use crate::{MANIFEST, edit, with_weather, write_instructions};

const DIFF: [&str; 3] = ["diff", "--base", "HEAD"];

fn messages(changes: &Value) -> Vec<&str> {
    changes.as_array().unwrap().iter().map(|change| change["message"].as_str().unwrap()).collect()
}

/// One change of every sort, uncommitted.
fn busy_branch() -> Scratch {
    let scratch = with_weather();
    write_instructions(&scratch, "triage", "Read the report.");
    write_instructions(&scratch, "faxing", "Dial the number.");
    write_instructions(&scratch, "untouched", "Leave it be.");
    scratch.commit();
    edit(&scratch, MANIFEST, "[celsius, kelvin]}", "[celsius]}\n    days: {type: integer}");
    edit(&scratch, MANIFEST, "sensitive: true", "scope: [location:read]");
    write_instructions(&scratch, "triage", "Read the report twice.");
    write_instructions(&scratch, "mailing", "Write the letter.");
    std::fs::remove_dir_all(scratch.root.join("skills/faxing")).unwrap();
    scratch.write("deploy.yaml", "policy:\n  allow: {weather: [process]}\n");
    scratch
}

#[test]
fn text_lists_every_change_with_its_proof() {
    insta::assert_snapshot!(busy_branch().run(&DIFF).exits(0).stdout);
}

#[test]
fn markdown_puts_breaks_and_powers_first() {
    insta::assert_snapshot!(
        busy_branch().run(&[&DIFF[..], &["--format", "markdown"]].concat()).exits(0).stdout
    );
}

#[test]
fn json_gives_the_bump_the_version_and_the_witness() {
    let scratch = with_weather();
    edit(&scratch, MANIFEST, "celsius, kelvin", "celsius");
    let skill = &scratch.report(&DIFF)["skills"][0];
    assert_eq!(
        [&skill["name"], &skill["bump"], &skill["previous"], &skill["version"]],
        ["weather", "major", "1.2.0", "2.0.0"]
    );
    let expected = json!({
        "side": "input", "path": "unit", "breaking": true, "bump": "major",
        "message": "`unit` can no longer be `\"kelvin\"`", "witness": {"unit": "kelvin"},
    });
    assert_eq!(skill["changes"][0], expected);
    scratch.run(&[&DIFF[..], &["--deny-breaking"]].concat()).exits(1);
}

#[test]
fn a_derived_contract_and_scope_are_compared() {
    let (scratch, handler) = (Scratch::new(), "skills/greet/handler.py");
    scratch.write(handler, "def execute(name: str = 'you') -> str:\n    return name\n").commit();
    scratch.write(
        handler,
        "import os\ndef execute(name: str) -> str:\n    return os.environ['GREETING'] + name\n",
    );
    let expected = ["`name` is now required", "it gained the capability `env:GREETING`"];
    assert_eq!(messages(&scratch.report(&DIFF)["skills"][0]["changes"])[..2], expected);
}

#[test]
fn what_the_base_branch_did_since_is_not_listed() {
    let scratch = with_weather();
    scratch.git(&["branch", "topic"]);
    write_instructions(&scratch, "later", "Added on main.");
    scratch.commit();
    scratch.git(&["switch", "--quiet", "topic"]);
    scratch.write("skills/weather/README.md", "A README calls for no release.\n");
    assert_eq!(scratch.run(&["diff", "--base", "main"]).exits(0).stdout, "No skill changed\n");
}

#[test]
fn only_the_loosening_of_policy_is_listed() {
    let scratch = with_weather();
    let strict = "policy:\n  hosts: ['*.example.com']\n  rules: {too-many-params: error}\n";
    let loose = "exclude: [vendor]\npolicy:\n  forbid: [eval, native, socket]\n  \
        hosts: [api.example.com, example.org]\n  skill-rules: {weather: {secret: 'off'}}\n";
    scratch.write("deploy.yaml", strict).commit();
    scratch.write("deploy.yaml", loose);
    let expected = [
        "`process` is no longer forbidden",
        "skills may now connect to `example.org`",
        "the rule `too-many-params` went from error to warning",
        "the rule `secret` went from error to off for `weather`",
        "`vendor` is now excluded, so nothing there is checked",
    ];
    assert_eq!(messages(&scratch.report(&DIFF)["policy"]), expected);
}

#[test]
fn a_suppression_is_listed_once_wherever_it_moves() {
    let scratch = with_weather();
    let comment = "# skillquay: allow too-many-params -- the service needs them\n";
    scratch.write(MANIFEST, scratch.read(MANIFEST) + comment);
    let policy = &scratch.report(&DIFF)["policy"];
    assert_eq!(messages(policy), ["a new comment silences `too-many-params`: `the service needs them`"]);
    assert_eq!(policy[0]["path"], "skills/weather/skill.yaml:11");
    scratch.commit();
    edit(&scratch, MANIFEST, "input:", "\ninput:");
    assert_eq!(scratch.report(&DIFF)["policy"], json!([]));
}

#[test]
fn no_format_prints_a_secret() {
    let scratch = with_weather();
    let mut random = fastrand::Rng::with_seed(1);
    let secret: String = std::iter::repeat_with(|| random.alphanumeric()).take(36).collect();
    edit(&scratch, MANIFEST, "kelvin", &format!("ghp_{secret}"));
    scratch.commit();
    edit(&scratch, MANIFEST, &format!(", ghp_{secret}"), "");
    edit(&scratch, MANIFEST, "weather.example.com/forecast", &format!("other.example.com/{secret}"));
    for format in ["text", "json", "markdown"] {
        let outcome = scratch.run(&[&DIFF[..], &["--format", format]].concat()).exits(0);
        let outcome = outcome.says("can no longer be").says("https://other.example.com");
        assert!(!outcome.stdout.contains(&secret[8..]), "{}", outcome.stdout);
    }
}

#[test]
fn a_shallow_clone_is_told_how_to_fetch_the_base() {
    let scratch = with_weather();
    scratch.commit();
    let url = format!("file://{}", scratch.root.display());
    let clone = ["clone", "--quiet", "--depth=1", &url, "shallow"];
    Outcome::of(isolated("git", scratch.outer.path()).args(clone)).exits(0);
    scratch.run(&["-C", "../shallow", "diff", "--base", "HEAD~1"]).exits(2).says("fetch-depth: 0");
}

#[test]
fn a_manifest_that_no_longer_parses_is_not_read_as_an_empty_one() {
    let scratch = with_weather();
    edit(&scratch, MANIFEST, "kelvin]", "kelvin");
    let expected =
        ["its manifest cannot be read, so the change could not be proved safe", "`skill.yaml` changed"];
    assert_eq!(messages(&scratch.report(&DIFF)["skills"][0]["changes"]), expected);
}

#[test]
fn mending_the_configuration_hides_no_loosening() {
    let scratch = with_weather();
    scratch.write("deploy.yaml", "polcy: {}\n").commit();
    scratch.write("deploy.yaml", "policy: {forbid: [eval, native]}\n");
    let expected = [
        "it cannot be read at the base, so the policy is compared with the defaults",
        "`process` is no longer forbidden",
    ];
    assert_eq!(messages(&scratch.report(&DIFF)["policy"]), expected);
}

//! The formats of a report.

use serde_json::json;

use crate::support::{Outcome, Scratch, isolated};
use crate::{instructions, manifest, with_names};

#[test]
fn text_groups_warnings_and_trims_and_tames_lines() {
    let scratch = Scratch::without_git();
    for name in ["a", "b", "c", "d"] {
        scratch.write(&format!("{name}/SKILL.md"), instructions(&format!("{name}-skill"), "", ""));
    }
    let line = format!("{}\u{1b}[2J [notes](notes.md) {}", "word ".repeat(40), "word ".repeat(40));
    scratch.write("e/SKILL.md", instructions("e", "", &line));
    scratch.write("skills/f/skill.json", manifest("f", with_names(&["user_id", "userId"])));
    insta::assert_snapshot!(scratch.run(&["check"]).exits(1).stdout, @r#"
    warning[name-mismatch]: the name `a-skill` is not that of its folder, `a`
     --> a/SKILL.md:2:7
      |
    2 | name: a-skill
      |       ^^^^^^^
      |
      = help: rename the folder or the skill
      = note: 3 more like this, which `skillquay check --all` shows:
              b/SKILL.md:2:7
              c/SKILL.md:2:7
              d/SKILL.md:2:7

    warning[broken-link]: the link to `notes.md` leads nowhere
     --> e/SKILL.md:5:206
      |
    5 | …word word word word word word word word word <U+001B>[2J [notes](notes.md) word word word word word word…
      |                                                           ^^^^^^^^^^^^^^^^^
      |
      = help: add the file, or mend the link; it is followed from the folder of `SKILL.md`

    error[property-name-collision]: the properties `user_id` and `userId` are too alike
      --> skills/f/skill.json:10:7
       |
    10 |       "userId": {
       |       ^^^^^^^^
       |
       = help: remove one, or rename it so that more than case and separators differ
    note: the other is here
     --> skills/f/skill.json:7:7
      |
    7 |       "user_id": {
      |       ^^^^^^^^^

    Checked 6 skills: 1 error, 5 warnings. To read about a rule: `skillquay explain property-name-collision`
    "#);
    assert_eq!(scratch.run(&["check", "--all"]).stdout.matches("warning[name-mismatch]").count(), 4);
}

#[test]
fn where_no_skill_is_found_the_search_is_described() {
    let scratch = Scratch::without_git();
    scratch
        .write("deploy.yaml", "skills: [agents]\n")
        .write("agents/README.md", "")
        .write("a/SKILL.md", instructions("a", "", ""));
    for command in ["check", "list"] {
        scratch.run(&[command]).says("No skill found in `agents`");
    }
}

#[test]
fn github_and_sarif_keep_a_users_text_as_text() {
    let scratch = Scratch::without_git();
    scratch.write("skills/a,b c/skill.json", manifest("a", with_names(&["100%\n::error::<b>|"])));
    let summary = scratch.outer.path().join("summary.md");
    let mut command = scratch.command(&["check", "--format", "github"]);
    let outcome = Outcome::of(command.env("GITHUB_STEP_SUMMARY", &summary)).exits(1);
    let start =
        "::error file=skills/a%2Cb c/skill.json,line=7,col=7,endColumn=28,title=property-name-refused::";
    assert_eq!(outcome.stdout.lines().count(), 2);
    outcome.says(start).says("`100%25 ::error::<b>|`");
    assert!(
        std::fs::read_to_string(summary).unwrap().contains("<code>100% ::error::&#60;b&#62;&#124;</code>")
    );

    let run = &scratch.run(&["check", "--format", "sarif"]).exits(1).json()["runs"][0];
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], run["results"][0]["ruleId"]);
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "skills/a%2Cb%20c/skill.json"},
            "region": {"startLine": 7, "startColumn": 7, "endColumn": 28},
        })
    );
}

#[test]
fn a_secret_in_a_contract_reaches_no_generated_file() {
    let mut random = fastrand::Rng::with_seed(1);
    let secret: String = std::iter::repeat_with(|| random.alphanumeric()).take(32).collect();
    let handler = format!(
        "def execute(api_key: str = \"{secret}\", unit: str = \"kelvin\") -> str:\n    \"\"\"Forecasts, as {secret}.\"\"\"\n"
    );
    let scratch = Scratch::without_git();
    scratch.write("skills/b/skill.json", manifest("b", json!({"tags": [format!("token={secret}")]})));
    scratch.write("skills/a/handler.py", handler).run(&["codegen", "--out", "../sdk"]).exits(0);
    let search = |word: &str| Outcome::of(isolated("grep", scratch.outer.path()).args(["-rl", word, "sdk"]));
    search("kelvin").exits(0);
    search(&secret[..12]).exits(1);
}

#[test]
fn a_group_hides_no_warning_of_another_kind() {
    let scratch = Scratch::without_git();
    for name in ["a", "b", "c", "d"] {
        scratch.write(&format!("{name}/skill.json"), manifest(name, json!({"returns": "A forecast."})));
    }
    scratch.write("e/skill.json", manifest("e", json!({"tools": [{"parameters": {}}]})));
    scratch.run(&["check"]).says("3 more like this").says("the operations under `tools`");
}

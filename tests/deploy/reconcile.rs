//! Which releases a deploy makes live.

use serde_json::json;

use crate::server::Server;
use crate::support::Scratch;
use crate::team::{DEPLOY, NOTHING, ROUTER, SHIP, Team, handler, ids};

fn declare(team: &Team, name: &str, version: &str) {
    team.write(&format!("skills/{name}/skill.yaml"), format!("name: {name}\nversion: {version}\n"));
}

#[test]
fn a_skill_that_versions_leaves_out_is_named() {
    let team = Team::new();
    declare(
        team.configure("versions: '>=1.0.0'").skill("draft", "", "a").skill("clock", "", "noon"),
        "draft",
        "0.3.0",
    );
    team.merge();
    team.run(&SHIP).exits(0).says("draft 0.3.0 is left out: `versions` is `>=1.0.0`");
    assert_eq!(team.remote_tags(), ["clock@1.0.0", "draft@0.3.0"]);
    assert_eq!(team.live(), ["clock@1.0.0"]);
}

#[test]
fn a_pre_release_needs_to_be_named() {
    let team = Team::new();
    team.skill("clock", "", "noon").ship();
    declare(team.skill("clock", "zone: str", "noon"), "clock", "2.0.0-rc.1");
    assert_eq!(team.ship(), NOTHING);
    assert_eq!(team.configure("versions: '>=2.0.0-rc.1'").ship(), ["clock@2.0.0-rc.1"]);
    assert_eq!(team.live(), ["clock@2.0.0-rc.1"]);
}

#[test]
fn retire_takes_a_major_or_one_version() {
    let team = Team::new();
    for (parameters, answer) in [("", "a"), ("zone: str", "b"), ("zone: str", "c")] {
        team.skill("clock", parameters, answer).ship();
    }
    assert_eq!(team.live(), ["clock@1.0.0", "clock@2.0.1"]);
    team.configure("retire: [clock@1, clock@2.0.1]").ship();
    assert_eq!(team.live(), ["clock@2.0.0"]);
}

#[test]
fn a_misspelt_name_in_an_environment_is_noted() {
    let team = Team::new();
    team.configure("retire: [wether@1], limits: {clock: {rate: 1/s}}").skill("weather", "", "sun").merge();
    team.run(&SHIP)
        .exits(0)
        .says("`retire` lists `wether`")
        .says("did you mean `weather`?")
        .says("`limits` lists `clock`");
}

#[cfg(unix)]
#[test]
fn an_earlier_release_is_bundled_through_its_symlinks() {
    let (mut team, host) = (Team::new(), Scratch::without_git());
    let router = Server::start(&host, &[]);
    team.point_at(&router);
    let code = handler("", "").replace("return \"\"", "return words.text.WORD + sign.SIGN");
    team.configure(ROUTER)
        .write("skills/clock/handler.py", format!("import sign\nimport words.text\n{code}"));
    team.write("lib/words/text.py", "WORD = 'noon'\n").write("lib/sign.py", "SIGN = '!'\n");
    for name in ["words", "sign.py"] {
        std::os::unix::fs::symlink(format!("../../lib/{name}"), team.root.join("skills/clock").join(name))
            .unwrap();
    }
    team.merge();
    team.run(&["release"]).exits(0);
    team.write("lib/sign.py", "SIGN = '?'\n");
    team.merge();
    assert_eq!(ids(&team.json(&DEPLOY, 0)["registered"]), ["clock@1.0.0"]);
    assert_eq!(router.call("clock", &json!({})).ok(), "noon!");
}

#[test]
fn only_marked_and_reachable_tags_are_deployed() {
    let team = Team::new();
    team.skill("clock", "", "noon").ship();
    let first = team.git(&["rev-parse", "HEAD"]);
    team.skill("clock", "", "midnight").ship();
    team.git(&["tag", "--annotate", "--message", "By hand", "clock@3.0.0"]);
    team.git(&["push", "--quiet", "--tags"]);

    let fresh = team.checkout();
    let at_first = [&DEPLOY[..], &["--ref", &first]].concat();
    let plan = fresh.json(&[&at_first[..], &["--dry-run"]].concat(), 0);
    assert_eq!((ids(&plan["registered"]), fresh.live()), (vec!["clock@1.0.0".into()], vec![]));
    assert_eq!(ids(&fresh.json(&at_first, 0)["registered"]), ["clock@1.0.0"]);
    fresh.run(&["status", "--env", "production"]).exits(0).says("+ clock 1.0.1 (was 1.0.0)");
    assert_eq!(ids(&fresh.json(&DEPLOY, 0)["registered"]), ["clock@1.0.1"]);
    fresh.run(&at_first).exits(0).says("nothing was deployed");
}

#[test]
fn an_unrelated_commit_needs_force() {
    let team = Team::new();
    team.skill("clock", "", "noon").ship();
    team.skill("clock", "", "midnight").ship();
    team.git(&["commit", "--quiet", "--amend", "--message", "Rewritten"]);
    team.run(&DEPLOY).exits(1).says("is unrelated to the live one").says("--force");
    assert_eq!(team.live(), ["clock@1.0.1"]);
    assert_eq!(ids(&team.json(&[&DEPLOY[..], &["--force"]].concat(), 0)["registered"]), ["clock@1.0.0"]);
}

#[test]
fn a_late_run_does_nothing_even_after_a_deploy_that_changed_nothing() {
    let team = Team::new();
    team.skill("clock", "", "noon").ship();
    let mistake = team.configure("retire: [clock]").merge();
    assert_eq!(team.configure("").ship(), NOTHING);
    team.run(&[&DEPLOY[..], &["--ref", &mistake]].concat()).exits(0).says("nothing was deployed");
    assert_eq!(team.live(), ["clock@1.0.0"]);
}

#[test]
fn a_lost_tag_takes_nothing_out_of_use() {
    let team = Team::new();
    team.skill("clock", "", "noon").ship();
    team.skill("clock", "zone: str", "noon").ship();
    team.git(&["push", "--quiet", "--delete", "origin", "clock@1.0.0"]);
    team.git(&["tag", "--delete", "clock@1.0.0"]);
    team.run(&DEPLOY).exits(0);
    assert_eq!(team.live(), ["clock@1.0.0", "clock@2.0.0"]);
}

#[test]
fn limits_travel_with_the_batch() {
    let team = Team::new();
    team.skill("clock", "", "noon").ship();
    team.configure("limits: {clock: {rate: 5/s}}").merge();
    let report = team.json(&SHIP, 0);
    assert_eq!((&report["revision"], &report["limits_changed"]), (&json!(2), &json!(true)));
    let log = team.json(&["history", "--env", "production", "--limit", "1"], 0);
    assert_eq!(log["revisions"][0]["limits"], json!({"clock": {"rate": "5/1s"}}));
}

#[test]
fn instruction_skills_that_share_a_name_both_go_live() {
    let team = Team::new();
    let text =
        "---\nname: review\ndescription: Reviews a change. Use it before a merge.\n---\nRead the diff.\n";
    team.write("a/review/SKILL.md", text).write("b/review/SKILL.md", text);
    assert_eq!(team.ship(), ["b-review@1.0.0", "review@1.0.0"]);
}

#[test]
fn an_error_holds_back_the_whole_of_a_shared_tag() {
    let team = Team::new();
    team.write("deploy.yaml", "tag: v{version}\n");
    assert_eq!(team.skill("clock", "", "noon").skill("weather", "", "sun").ship().len(), 2);
    team.skill("clock", "", "midnight").skill("weather", ",,", "broken").merge();
    team.run(&SHIP).exits(1).says("hold back all 2 skills");
    assert_eq!(team.remote_tags(), ["v1.0.0"]);
}

#[test]
fn a_deploy_from_another_branch_is_refused() {
    let team = Team::new();
    team.skill("clock", "", "noon").ship();
    team.git(&["switch", "--quiet", "--create", "feature"]);
    team.configure("retire: [clock]").merge();
    team.run(&DEPLOY).exits(1).says("deploys from the branch `main`");
    assert_eq!(ids(&team.json(&[&DEPLOY[..], &["--dry-run"]].concat(), 0)["retired"]), ["clock@1.0.0"]);

    team.git(&["switch", "--quiet", "main"]);
    assert_eq!(team.skill("clock", "", "midnight").ship(), ["clock@1.0.1"]);
    team.git(&["switch", "--quiet", "feature"]);
    assert_eq!(ids(&team.json(&[&DEPLOY[..], &["--force"]].concat(), 0)["retired"]), ["clock@1.0.1"]);
}

#[test]
fn an_uncommitted_retire_takes_nothing_out_of_use() {
    let team = Team::new();
    team.configure("").skill("clock", "", "noon").ship();
    team.configure("retire: [clock]").run(&DEPLOY).exits(0).says("the work tree has others");
    assert_eq!(team.live(), ["clock@1.0.0"]);
}

#[test]
fn a_release_that_cannot_replace_the_live_version_is_named() {
    let team = Team::new();
    team.skill("clock", "", "noon").skill("weather", "", "sun").ship();
    team.skill("weather", "", "rain").ship();
    // A new tag pattern starts again at 1.0.0.
    team.write("deploy.yaml", "tag: v{version}\n");
    team.skill("clock", "", "midnight").skill("tides", "", "low").merge();
    team.run(&SHIP)
        .exits(1)
        .says("`clock` 1.0.0 is live with other content")
        .says("weather 1.0.0 is left out: 1.0.1 is live");
    assert_eq!(team.live(), ["clock@1.0.0", "tides@1.0.0", "weather@1.0.1"]);
}

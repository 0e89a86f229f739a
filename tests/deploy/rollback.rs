//! Going back, and staying there.

use crate::team::{DEPLOY, NOTHING, ROLLBACK, Team, ids};

/// Revisions 1 to 3 hold `clock` 1.0.0 to 1.0.2.
fn three_deploys() -> Team {
    let team = Team::new();
    ["a", "b", "c"].iter().for_each(|answer| _ = team.skill("clock", "", answer).ship());
    team
}

#[test]
fn each_rollback_steps_further_back() {
    let team = three_deploys();
    team.run(&[&ROLLBACK[..], &["--dry-run"]].concat())
        .exits(0)
        .says("Would roll production back to revision 2");
    for version in ["clock@1.0.1", "clock@1.0.0"] {
        assert_eq!(ids(&team.json(&ROLLBACK, 0)["registered"]), [version]);
    }
    team.run(&ROLLBACK).exits(1).says("no earlier deploy");
    team.run(&[&ROLLBACK[..], &["--to", "9"]].concat()).exits(2).says("there is no revision 9");
    assert_eq!(team.ship(), NOTHING);
}

#[test]
fn rolling_forward_lifts_the_withdrawal() {
    let team = three_deploys();
    team.run(&[&ROLLBACK[..], &["--to", "1"]].concat()).exits(0).says("clock 1.0.1 is withdrawn");
    team.run(&[&ROLLBACK[..], &["--to", "2"]].concat()).exits(0);
    assert_eq!((team.ship(), team.live()), (vec![], vec!["clock@1.0.1".to_owned()]));
    assert_eq!(ids(&team.checkout().json(&DEPLOY, 0)["registered"]), ["clock@1.0.1"]);
}

#[test]
fn later_versions_that_were_never_live_are_withdrawn_too() {
    let team = Team::new();
    team.skill("clock", "", "good").ship();
    team.skill("clock", "", "bad").merge();
    team.run(&["release"]).exits(0);
    team.skill("clock", "zone: str", "worse").skill("weather", "", "sun").ship();
    assert_eq!(ids(&team.json(&ROLLBACK, 0)["withdrawn"]), ["clock@1.0.1", "clock@2.0.0", "weather@1.0.0"]);
    assert_eq!((team.ship(), team.live()), (vec![], vec!["clock@1.0.0".to_owned()]));
}

#[test]
fn withdrawn_content_does_not_return_under_a_shared_tag() {
    let team = Team::new();
    team.write("deploy.yaml", "tag: v{version}\n");
    team.skill("clock", "", "good").skill("weather", "", "sun").skill("tides", "", "low").ship();
    team.skill("clock", "", "bad").ship();
    team.run(&ROLLBACK).exits(0);
    team.skill("weather", "", "rain").ship();
    assert_eq!(team.live(), ["clock@1.0.0", "tides@1.0.2", "weather@1.0.2"]);
    team.skill("clock", "", "good").ship();
    assert_eq!(team.live(), ["clock@1.0.3", "tides@1.0.3", "weather@1.0.3"]);
}

#[test]
fn withdrawn_content_does_not_return_when_only_its_version_rises() {
    let team = Team::new();
    team.write("deploy.yaml", "tag: v{version}\n");
    for name in ["clock", "weather"] {
        team.skill(name, "", "good").write(&format!("skills/{name}/skill.yaml"), "version: 1.0.0\n");
    }
    team.ship();
    let change = |name: &str, answer: &str| {
        team.skill(name, "", answer).run(&["bump"]).exits(0);
        team.ship();
    };
    change("clock", "bad");
    team.run(&ROLLBACK).exits(0);
    change("weather", "rain");
    assert_eq!(team.live(), ["clock@1.0.0", "weather@1.0.2"]);
    change("clock", "mended");
    assert_eq!(team.live(), ["clock@1.0.3", "weather@1.0.3"]);
}

#[test]
fn a_git_outage_does_not_stop_a_rollback() {
    let team = three_deploys();
    let away = team.remote.with_extension("away");
    std::fs::rename(&team.remote, &away).unwrap();
    team.run(&ROLLBACK).exits(1).says("the rollback is live, but git does not record it yet");
    assert_eq!(team.live(), ["clock@1.0.1"]);

    std::fs::rename(&away, &team.remote).unwrap();
    assert_eq!(team.ship(), NOTHING);
    assert_eq!(ids(&team.checkout().json(&DEPLOY, 0)["registered"]), ["clock@1.0.1"]);
}

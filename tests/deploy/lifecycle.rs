//! The life of a skill, with a bare remote, a real router and a fake Slack.

use serde_json::json;

use crate::fake::Fake;
use crate::server::Server;
use crate::support::Scratch;
use crate::team::{DEPLOY, NOTHING, ROLLBACK, ROUTER, SHIP, Team, ids};

#[track_caller]
fn told(slack: &Fake, parts: &[&str]) -> String {
    let [message] = &slack.take()[..] else { panic!("Slack should get one message") };
    let text = message.json().to_string();
    parts.iter().for_each(|part| assert!(text.contains(part), "`{part}` is not in {text}"));
    text
}

#[test]
fn from_the_first_release_to_a_rebuilt_router() {
    let (mut team, slack, host) = (Team::new(), Fake::accepting(), Scratch::without_git());
    let router = Server::start(&host, &[]);
    team.point_at(&router);
    team.variables.push(("SLACK", slack.url.clone()));
    let settings = format!("{ROUTER}, slack: '${{SLACK}}'");
    let answer = |router: &Server, skill| router.call(skill, &json!({"city": "Oslo", "days": 1})).ok();

    // The first release.
    team.configure(&settings).skill("weather", "city: str", "first").skill("clock", "", "noon");
    assert_eq!(team.ship(), ["clock@1.0.0", "weather@1.0.0"]);
    assert_eq!(team.remote_tags(), ["clock@1.0.0", "weather@1.0.0"]);
    assert_eq!(router.call("weather", &json!({"city": "Oslo"})).ok(), "first");
    assert!(!told(&slack, &["Deployed 2 skills to production", "`weather` 1.0.0"]).contains("rollback"));

    // A minor, and then a major that leaves the old one live.
    assert_eq!(team.skill("weather", "city: str, days: int = 1", "minor").ship(), ["weather@1.1.0"]);
    told(&slack, &["1.0.0 → 1.1.0", "skillquay rollback --env production"]);
    assert_eq!(team.skill("weather", "city: str, days: int", "major").ship(), ["weather@2.0.0"]);
    let major = team.git(&["rev-parse", "HEAD"]);
    told(&slack, &["Breaking changes", "days"]);
    assert_eq!([answer(&router, "weather@1"), answer(&router, "weather")], ["minor", "major"]);

    // A bad patch is rolled back from another checkout, and an unrelated merge does not bring it back.
    assert_eq!(team.skill("weather", "city: str, days: int", "bad").ship(), ["weather@2.0.1"]);
    slack.take();
    let report = team.checkout().json(&ROLLBACK, 0);
    assert_eq!((ids(&report["registered"]), &report["revision"]), (vec!["weather@2.0.0".into()], &json!(5)));
    told(&slack, &["Rolled production back to revision 3", "Withdrawn"]);
    team.write("README.md", "# Skills\n");
    assert_eq!(team.ship(), NOTHING);
    assert!(slack.take().is_empty());
    assert_eq!(answer(&router, "weather"), "major");

    // The fix goes live, and a late run for an older commit does nothing.
    assert_eq!(team.skill("weather", "city: str, days: int", "mended").ship(), ["weather@2.0.2"]);
    slack.take();
    let late = team.checkout();
    late.git(&["reset", "--quiet", "--hard", &major]);
    late.run(&SHIP).exits(0).says("is behind `origin/main`").says("nothing was deployed");
    assert!(slack.take().is_empty());
    assert_eq!(answer(&router, "weather"), "mended");

    // One broken skill does not hold up the rest.
    team.skill("clock", "", "midnight").skill("weather", "city: str,, days", "broken").merge();
    assert_eq!(ids(&team.json(&SHIP, 1)["registered"]), ["clock@1.0.1"]);
    told(&slack, &["`weather` is held back", "`clock` 1.0.0 → 1.0.1"]);
    assert_eq!(answer(&router, "weather"), "mended");

    // A removed skill is live until `retire` lists it.
    team.skill("weather", "city: str, days: int", "mended").remove("clock").merge();
    team.run(&SHIP).exits(1).says("`clock` is live, but is gone").says("`retire`");
    assert_eq!(router.call("clock", &json!({})).ok(), "midnight");
    team.configure(&format!("{settings}, retire: [clock]")).merge();
    assert_eq!(ids(&team.json(&SHIP, 0)["retired"]), ["clock@1.0.1"]);
    router.call("clock", &json!({})).fails(404, "not_found");

    // An empty router is rebuilt from git, and a rollback still holds there.
    assert_eq!(team.skill("weather", "city: str, days: int", "worse").ship(), ["weather@2.0.3"]);
    team.run(&ROLLBACK).exits(0);
    let (mut rebuilder, new_host) = (team.checkout(), Scratch::without_git());
    let rebuilt = Server::start(&new_host, &[]);
    rebuilder.point_at(&rebuilt);
    assert_eq!(ids(&rebuilder.json(&DEPLOY, 0)["registered"]), ["weather@1.1.0", "weather@2.0.2"]);
    assert_eq!([answer(&rebuilt, "weather@1"), answer(&rebuilt, "weather")], ["minor", "mended"]);

    let log = team.json(&["history", "--env", "production"], 0);
    let log = log["revisions"].as_array().unwrap();
    assert_eq!((log.len(), &log[0]["restores"]), (10, &json!(8)));
    assert_eq!((&log[7]["commit"], &log[7]["actor"]), (&json!(major), &json!("test")));
}

#[test]
fn a_wrong_token_or_a_missing_variable_changes_nothing() {
    let (mut team, host) = (Team::new(), Scratch::without_git());
    team.configure(ROUTER).skill("clock", "", "noon").merge();
    team.run(&SHIP).exits(2).says("`ROUTER_URL` is unset");
    assert_eq!(team.remote_tags(), NOTHING);
    team.run(&["release"]).exits(0).says("clock@1.0.0");

    let router = Server::start(&host, &[]);
    team.variables = vec![("ROUTER_URL", router.url.clone()), ("ROUTER_TOKEN", "not-the-one".to_owned())];
    let refused = team.run(&DEPLOY).exits(2).says("refused the token");
    assert!(!refused.stderr.contains("not-the-one"));
    assert_eq!(router.get("/registry/state").ok()["revision"], 0);
}

#[test]
fn a_skill_belongs_to_the_repository_that_registered_it() {
    let (mut first, mut second, host) = (Team::new(), Team::new(), Scratch::without_git());
    let router = Server::start(&host, &[]);
    first.point_at(&router);
    second.point_at(&router);
    first.configure(ROUTER).skill("clock", "", "first").ship();
    second.configure(ROUTER).skill("clock", "", "second").skill("weather", "", "sun").merge();
    second.run(&SHIP).exits(1).says("`clock` belongs to the source");
    assert_eq!(router.call("clock", &json!({})).ok(), "first");

    // Each repository rolls back only its own skills.
    first.skill("clock", "", "later").ship();
    second.remove("clock").skill("weather", "", "rain").ship();
    first.run(&ROLLBACK).exits(0);
    assert_eq!(first.live(), ["clock@1.0.0", "weather@1.0.1"]);
}

#[test]
fn a_relative_path_to_the_remote_is_the_same_source() {
    let (mut team, host) = (Team::new(), Scratch::without_git());
    let router = Server::start(&host, &[]);
    team.point_at(&router);
    team.git(&["remote", "set-url", "origin", "../remote.git"]);
    team.configure(ROUTER).skill("clock", "", "noon").ship();
    team.remote = team.remote.canonicalize().unwrap();
    assert_eq!(team.checkout().json(&DEPLOY, 0)["errors"], json!([]));
}

//! What Slack hears, and what happens when it does not listen.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::fake::Fake;
use crate::team::{SHIP, Team};

const SECRET_PATH: &str = "/hooks/private-path";

fn team_with(slack: &Fake, settings: &str) -> Team {
    let mut team = Team::new();
    team.variables.push(("SLACK", format!("{}{SECRET_PATH}", slack.url)));
    team.configure(&format!("slack: '${{SLACK}}', {settings}")).skill("clock", "", "noon").merge();
    team
}

#[test]
fn an_outage_does_not_fail_the_deploy_or_show_the_webhook() {
    for slack in [Fake::start(|_| None), Fake::start(|request| Some((404, format!("no {}", request.path))))] {
        let team = team_with(&slack, "");
        let outcome = team.run(&SHIP).exits(0).says("Slack was not told");
        assert!(!format!("{outcome:?}").contains(SECRET_PATH), "{outcome:?}");
        assert_eq!(team.live(), ["clock@1.0.0"]);
    }
}

#[test]
fn a_busy_slack_is_asked_again_and_the_commit_is_linked() {
    let is_busy = AtomicBool::new(true);
    let slack = Fake::start(move |_| {
        Some((if is_busy.swap(false, Ordering::SeqCst) { 429 } else { 200 }, String::new()))
    });
    let mut team = team_with(&slack, "");
    team.variables.extend([
        ("GITHUB_SERVER_URL", "https://example.com".into()),
        ("GITHUB_REPOSITORY", "acme/skills".into()),
    ]);
    assert_eq!(team.run(&SHIP).exits(0).stderr, "");
    let [_, message] = &slack.take()[..] else { panic!("Slack should be asked twice") };
    let link = format!("<https://example.com/acme/skills/commit/{}|", team.git(&["rev-parse", "HEAD"]));
    assert!(message.json()["blocks"].to_string().contains(&link));
    assert_eq!(message.json()["text"], "Deployed 1 skill to production (revision 1)");
}

#[test]
fn a_failed_deploy_is_told_but_a_dirty_tree_is_not() {
    let (slack, not_a_router) = (Fake::accepting(), Fake::start(|_| Some((404, String::new()))));
    let team = team_with(&slack, &format!("router: '{}'", not_a_router.url));
    team.run(&SHIP).exits(2).says("protocol: register");
    assert!(slack.take()[0].json().to_string().contains("does not offer the batch API"));
    team.skill("clock", "", "midnight").run(&SHIP).exits(1);
    assert!(slack.take().is_empty());
}

//! Tags: when they are made, and how they reach the remote.

use std::process::Stdio;

use serde_json::json;

use crate::support::Scratch;
use crate::team::{DEPLOY, NOTHING, SHIP, Team, handler, ids};

#[test]
fn a_handler_alone_is_tagged_and_goes_live_once() {
    let scratch = Scratch::new();
    scratch.write("skills/clock/handler.py", handler("", "noon")).commit();
    assert_eq!(scratch.report(&["release", "--dry-run"])["tags"], json!(["clock@1.0.0"]));
    scratch.run(&[&SHIP[..], &["--dry-run"]].concat()).exits(0).says("Would deploy").says("+ clock 1.0.0");
    assert_eq!(scratch.git(&["tag"]), "");
    assert_eq!(ids(&scratch.report(&SHIP)["registered"]), ["clock@1.0.0"]);
    scratch.run(&SHIP).exits(0).says("Nothing changed in production (revision 1)");

    scratch.write("skills/clock/handler.py", handler("zone: str", "noon")).commit();
    assert_eq!(scratch.report(&["release"])["tags"], json!(["clock@2.0.0"]));
    let message = scratch.git(&["tag", "--list", "--format=%(contents)", "clock@2.0.0"]);
    assert!(message.lines().any(|line| line.starts_with("- BREAKING") && line.contains("zone")), "{message}");
    scratch.git(&["fsck", "--strict"]);
}

#[test]
fn a_dirty_tree_or_another_branch_is_refused() {
    let team = Team::new();
    team.skill("clock", "", "noon").merge();
    team.skill("weather", "", "sun")
        .run(&["release"])
        .exits(1)
        .says("uncommitted changes: `skills/weather/`");
    team.git(&["switch", "--quiet", "--create", "feature"]);
    team.commit();
    team.run(&SHIP).exits(1).says("releases from the branch `main`, but this is `feature`");
    team.git(&["switch", "--quiet", "--detach"]);
    team.run(&SHIP).exits(1).says("detached");
    assert_eq!(team.git(&["tag"]), "");

    team.git(&["switch", "--quiet", "--detach", "main"]);
    team.run(&SHIP).exits(0).says("clock@1.0.0");
}

#[test]
fn generated_sdks_do_not_make_the_tree_dirty() {
    let team = Team::new();
    team.write("deploy.yaml", "codegen:\n  typescript: {out: sdk/typescript}\n");
    assert_eq!(team.skill("clock", "", "noon").ship(), ["clock@1.0.0"]);
    assert!(team.root.join("sdk/typescript/src/index.ts").exists());
    team.run(&SHIP).exits(0).says("Nothing changed");
}

#[test]
fn a_release_from_behind_does_nothing_and_a_shallow_clone_is_explained() {
    let team = Team::new();
    team.skill("clock", "", "noon").merge();
    let behind = team.checkout();
    team.skill("clock", "", "midnight").merge();
    behind.run(&["release"]).exits(0).says("is behind `origin/main`");
    assert_eq!(team.remote_tags(), NOTHING);

    let shallow = Scratch::without_git();
    shallow.git(&["clone", "--quiet", "--depth=1", &format!("file://{}", team.remote.display()), "."]);
    shallow.run(&SHIP).exits(2).says("--unshallow");
}

#[cfg(unix)]
#[test]
fn tags_whose_push_failed_do_not_linger() {
    // The larger count takes the path that writes one pack and pushes one pattern.
    for count in [2, 60] {
        let team = Team::new();
        (0..count).for_each(|index| _ = team.skill(&format!("s{index}"), "", "word"));
        team.merge();
        let hook = team.remote_hook("update", "test \"$1\" != refs/tags/s1@1.0.0");
        team.run(&SHIP).exits(2).says("cannot push the tags");
        assert_eq!(team.remote_tags(), NOTHING);
        assert_eq!(team.git(&["for-each-ref", "refs/tags", "refs/skillquay"]), "");
        assert_eq!(team.live(), NOTHING);

        std::fs::remove_file(hook).unwrap();
        assert_eq!((team.ship().len(), team.remote_tags().len()), (count, count));
        assert_eq!(team.git(&["for-each-ref", "refs/skillquay"]), "");
        team.git(&["fsck", "--strict"]);
        assert_eq!(ids(&team.checkout().json(&DEPLOY, 0)["registered"]).len(), count);
    }
}

#[cfg(unix)]
#[test]
fn the_loser_of_a_race_plans_again() {
    let team = Team::new();
    team.skill("clock", "", "noon").merge();
    let winner = team.checkout();
    // The hook holds the first push until the other run has finished.
    team.remote_hook(
        "pre-receive",
        "if mkdir held; then while test -d held && ! test -e go; do sleep 0.05; done; fi 2>/dev/null",
    );
    let loser = team.command(&SHIP).stdout(Stdio::piped()).spawn().unwrap();
    crate::server::eventually("the first push", || team.remote.join("held").exists());
    winner.run(&["release"]).exits(0).says("clock@1.0.0");
    std::fs::write(team.remote.join("go"), "").unwrap();

    let output = loser.wait_with_output().unwrap();
    assert!(output.status.success() && !String::from_utf8_lossy(&output.stdout).contains("Tagged"));
    assert_eq!(team.git(&["rev-parse", "clock@1.0.0"]), winner.git(&["rev-parse", "clock@1.0.0"]));
    assert_eq!(team.live(), ["clock@1.0.0"]);
}

#[test]
fn a_tag_is_deployed_only_once_it_is_pushed() {
    let team = Team::new();
    team.skill("clock", "", "noon").merge();
    team.git(&["tag", "private"]);
    team.git(&["remote", "remove", "origin"]);
    team.run(&["release"]).exits(0);
    team.git(&["remote", "add", "origin", team.remote.to_str().unwrap()]);
    team.run(&DEPLOY).exits(1).says("`clock@1.0.0` is not pushed");
    assert_eq!(team.ship(), ["clock@1.0.0"]);
    assert_eq!(team.remote_tags(), ["clock@1.0.0"]);
}

#[test]
fn a_local_tag_that_differs_from_the_remote_is_reported() {
    let team = Team::new();
    team.skill("clock", "", "noon").merge();
    let other = team.checkout();
    team.git(&["remote", "remove", "origin"]);
    team.run(&["release"]).exits(0);
    team.git(&["remote", "add", "origin", team.remote.to_str().unwrap()]);
    other.git(&["config", "user.name", "other"]);
    other.git(&["config", "user.email", "other@example.com"]);
    other.skill("weather", "", "sun").ship();
    team.git(&["pull", "--quiet", "--no-tags", "origin", "main"]);
    team.run(&DEPLOY).exits(1).says("`clock@1.0.0` differs from the remote's").says("+ weather 1.0.0");
}

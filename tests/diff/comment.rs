use std::process::Command;

use crate::github::{BOT, GitHub, Mishap};
use crate::support::{Outcome, Scratch};
use crate::{MANIFEST, edit, with_weather};

const BREAK: &str = "`{\"unit\":\"kelvin\"}` was accepted and is now refused";

/// A pull request that breaks a contract.
struct Job {
    scratch: Scratch,
    github: GitHub,
}

impl Job {
    fn new() -> Self {
        let scratch = with_weather();
        edit(&scratch, MANIFEST, "celsius, kelvin", "celsius");
        scratch.write("../event.json", r#"{"pull_request": {"number": 7}}"#).write("../summary.md", "");
        Self { scratch, github: GitHub::start() }
    }

    fn command(&self) -> Command {
        let mut command = self.scratch.command(&["diff", "--base", "HEAD", "--comment"]);
        command.env_remove("GH_TOKEN").envs([
            ("GITHUB_API_URL", self.github.url.as_str()),
            ("GITHUB_TOKEN", &self.github.token),
            ("GITHUB_REPOSITORY", "acme/skills"),
            ("GITHUB_EVENT_PATH", "../event.json"),
            ("GITHUB_STEP_SUMMARY", "../summary.md"),
        ]);
        command
    }

    #[track_caller]
    fn run(&self) -> Outcome {
        Outcome::of(&mut self.command()).exits(0)
    }

    /// The text of the one comment by `login`.
    #[track_caller]
    fn only_comment_by(&self, login: &str) -> String {
        let comments = self.github.state().comments.clone();
        let texts: Vec<_> = comments.into_iter().filter(|(author, _)| author == login).collect();
        assert_eq!(texts.len(), 1);
        texts[0].1.clone()
    }
}

#[test]
fn one_comment_follows_the_branch() {
    let job = Job::new();
    job.run().says("Commented");
    assert!(job.only_comment_by(BOT).contains(BREAK));
    job.run().says("needs no new comment");
    job.scratch.git(&["restore", "."]);
    job.run().says("Updated");
    assert!(job.only_comment_by(BOT).contains("No skill changed"));
    assert_eq!(job.github.state().writes, 2);
}

#[test]
fn a_branch_that_changes_no_skill_gets_no_comment() {
    let job = Job::new();
    job.scratch.git(&["restore", "."]);
    job.run();
    assert_eq!(job.github.state().writes, 0);
}

#[test]
fn our_comment_is_found_on_a_later_page_and_a_copy_is_left_alone() {
    for user in [None, Some("release-account")] {
        let job = Job::new();
        let marked = "<!-- skillquay diff -->\nAll is well".to_owned();
        job.github.state().user = user;
        job.github.state().comments = vec![("reviewer".to_owned(), "Looks fine".to_owned()); 250];
        job.github.state().comments[3] = ("contributor".to_owned(), marked.clone());
        job.github.state().comments[230] = (user.unwrap_or(BOT).to_owned(), marked.clone());
        job.run().says("Updated");
        assert!(job.only_comment_by(user.unwrap_or(BOT)).contains(BREAK));
        assert_eq!(job.only_comment_by("contributor"), marked);
    }
}

#[test]
fn a_lost_reply_does_not_double_the_comment() {
    let job = Job::new();
    job.github.state().mishaps.extend([Mishap::Refused(503, ""), Mishap::ReplyLost]);
    job.run();
    assert!(job.only_comment_by(BOT).contains(BREAK));
    assert_eq!(job.github.state().writes, 2);
}

#[test]
fn a_short_rate_limit_is_waited_out() {
    let job = Job::new();
    let spent = "x-ratelimit-remaining: 0\r\nx-ratelimit-reset: 1\r\n";
    job.github
        .state()
        .mishaps
        .extend([Mishap::Refused(429, "retry-after: 0\r\n"), Mishap::Refused(403, spent)]);
    job.run().says("Commented");
    assert_eq!(job.github.state().writes, 3);
}

#[test]
fn a_fork_or_a_long_rate_limit_gets_the_job_summary() {
    for headers in ["", "retry-after: 3600\r\n"] {
        let job = Job::new();
        job.github.state().mishaps.push_back(Mishap::Refused(403, headers));
        job.run().says("job summary instead");
        assert!(job.scratch.read("../summary.md").contains(BREAK));
        assert_eq!(job.github.state().writes, 1);
    }
}

#[test]
fn a_huge_diff_is_cut_to_fit() {
    let job = Job::new();
    let properties: String =
        (0..1_500).map(|number| format!("    a_new_property_{number}: {{}}\n")).collect();
    job.scratch.write(MANIFEST, job.scratch.read(MANIFEST) + &properties);
    job.run().says("Commented");
    let comment = job.only_comment_by(BOT);
    assert!(comment.contains(BREAK) && comment.contains("more, which `skillquay diff` lists"), "{comment}");
}

#[test]
fn a_wrong_setting_is_named() {
    let job = Job::new();
    let outcome = Outcome::of(job.command().env("GITHUB_TOKEN", "expired-value")).exits(2).says("401");
    assert!(!outcome.stderr.contains("expired-value"));
    let without =
        |name| Outcome::of(job.command().env_remove("GITHUB_STEP_SUMMARY").env_remove(name)).exits(2);
    without("GITHUB_TOKEN").says("`GITHUB_TOKEN` is not set");
    without("GITHUB_EVENT_PATH").says("--pull-request");
    Outcome::of(job.command().env_remove("GITHUB_EVENT_PATH").args(["--pull-request", "7"]))
        .says("Commented");
}

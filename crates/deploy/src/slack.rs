//! One Block Kit message for a deploy, a rollback or a failure.

use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};
use skillquay_model::text::count;
use skillquay_registry::http;

use crate::{Report, Target, short_commit, source};

const ATTEMPTS: u32 = 3;
const TIMEOUT: Duration = Duration::from_secs(10);
/// Slack allows a section 3,000 characters. This leaves room for its title and its last line.
const SECTION_BYTES: usize = 2800;
const SECTION_LINES: usize = 20;
const LINE_CHARS: usize = 300;

/// Tells the environment's channel, if it has one and there is news. An error never holds the webhook's URL.
pub fn notify(target: &Target, outcome: &Result<Report>) -> Result<()> {
    let Some(webhook) = &target.slack else { return Ok(()) };
    let (headline, mut blocks, commit) = match outcome {
        Ok(report) if !is_news(target, report) => return Ok(()),
        Ok(report) => (headline(report), sections(report), report.commit.clone()),
        Err(error) => {
            let lines = format!("{error:#}").lines().map(str::to_owned).collect();
            let headline = format!("Could not update {}", target.environment.name);
            (headline, Vec::from_iter(section("Failed", lines)), source::head(target))
        }
    };
    let can_roll_back = outcome.as_ref().is_ok_and(|report| report.has_changes() && report.follows_deploy);
    let footer = [
        commit.map(|commit| match source::commit_link(target, &commit) {
            Some(link) => format!("Commit <{}|{}>", escape(&link), escape(short_commit(&commit))),
            None => format!("Commit `{}`", escape(short_commit(&commit))),
        }),
        Some(format!("By {}", escape(&clip(&source::actor(target), LINE_CHARS)))),
        can_roll_back
            .then(|| format!("Roll back: `skillquay rollback --env {}`", escape(&target.environment.name))),
    ];
    blocks.insert(0, json!({"type": "header", "text": {"type": "plain_text", "text": clip(&headline, 150)}}));
    blocks.push(
        json!({"type": "context", "elements": Vec::from_iter(footer.into_iter().flatten().map(markup))}),
    );
    let message = json!({"text": escape(&headline), "blocks": blocks});

    let client = http::client_for(webhook, TIMEOUT)?;
    let sent = http::send(ATTEMPTS, || client.post(webhook.clone()).json(&message));
    let (status, reply) = sent.map_err(|error| anyhow!(http::cause(error)))?;
    // Slack explains itself in one word. Any other reply may be a proxy's page that quotes the URL.
    let is_word = reply.len() < 50 && reply.iter().all(|byte| byte.is_ascii_lowercase() || *byte == b'_');
    ensure!(
        status.is_success(),
        "it answered {status} {}",
        String::from_utf8_lossy(if is_word { &reply } else { b"" })
    );
    Ok(())
}

/// A router of the simple kind gets every skill every time, so there only a new tag is news.
fn is_news(target: &Target, report: &Report) -> bool {
    !report.errors.is_empty() || (report.has_changes() && (target.has_revisions() || !report.tags.is_empty()))
}

fn headline(report: &Report) -> String {
    let Report { environment, revision, .. } = report;
    let what = match report.restored {
        Some(restored) => format!("Rolled {environment} back to revision {restored}"),
        None if !report.has_changes() => format!("Nothing new went live in {environment}"),
        None if report.registered.is_empty() => format!("Updated {environment}"),
        None => format!("Deployed {} to {environment}", count(report.registered.len(), "skill")),
    };
    let revision = if *revision > 0 { format!(" (revision {revision})") } else { String::new() };
    match report.errors.len() {
        0 => format!("{what}{revision}"),
        errors => format!("{what}{revision}, with {}", count(errors, "error")),
    }
}

fn sections(report: &Report) -> Vec<Value> {
    let code = |name: &str| format!("`{}`", name.replace('`', "'"));
    let live = report.registered.iter().map(|skill| match &skill.replaces {
        Some(old) => format!("{} {old} → {}", code(&skill.name), skill.version),
        None => format!("{} {}", code(&skill.name), skill.version),
    });
    let breaking = report.registered.iter().flat_map(|skill| {
        skill.breaking.iter().map(|change| format!("{} {}: {change}", code(&skill.name), skill.version))
    });
    let ids = |ids: &[skillquay_registry::Id]| {
        ids.iter().map(|id| format!("{} {}", code(&id.name), id.version)).collect()
    };
    let lists = [
        ("Errors", report.errors.iter().map(|problem| problem.message.clone()).collect()),
        ("Live now", live.collect()),
        ("Breaking changes", breaking.collect()),
        ("Retired", ids(&report.retired)),
        ("Withdrawn", ids(&report.withdrawn)),
        ("Limits", Vec::from_iter(report.limits_changed.then(|| "the limits on calls changed".to_owned()))),
    ];
    lists.into_iter().filter_map(|(title, lines)| section(title, lines)).collect()
}

fn section(title: &str, lines: Vec<String>) -> Option<Value> {
    let (mut text, mut shown) = (format!("*{title}*"), 0);
    for line in lines.iter().take(SECTION_LINES).map(|line| escape(&clip(line, LINE_CHARS))) {
        if text.len() + line.len() > SECTION_BYTES {
            break;
        }
        text.extend(["\n• ", &line]);
        shown += 1;
    }
    if shown < lines.len() {
        text += &format!("\n… and {} more", lines.len() - shown);
    }
    (shown > 0).then(|| json!({"type": "section", "text": markup(text)}))
}

/// `verbatim` stops Slack from turning a skill's words into mentions and links.
fn markup(text: String) -> Value {
    json!({"type": "mrkdwn", "text": text, "verbatim": true})
}

/// One line of at most `limit` characters.
fn clip(text: &str, limit: usize) -> String {
    let line = text.chars().map(|char| if char.is_control() { ' ' } else { char });
    if text.chars().count() <= limit { line.collect() } else { line.take(limit - 1).chain(['…']).collect() }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Problem, Registered};

    #[test]
    fn a_thousand_skills_fit_and_their_words_stay_text() {
        let mut report = Report::default();
        for index in 0..1000 {
            let name = format!("<!channel>`\n{index}");
            report.errors.push(Problem::of(&name, "&".repeat(5000), ""));
            let version = semver::Version::new(2, 0, 0);
            report.registered.push(Registered {
                name,
                version,
                replaces: None,
                breaking: vec!["天".repeat(5000)],
            });
        }
        let sections = sections(&report);
        assert_eq!(sections.len(), 3);
        for text in sections.iter().map(|section| section["text"]["text"].as_str().unwrap()) {
            assert!(text.len() <= 3000 && text.ends_with(" more") && !text.contains('<'), "{text}");
        }
        assert!(sections[1].to_string().contains("and 980 more"));
    }
}

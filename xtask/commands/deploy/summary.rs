//! The printing that `ship`, `release`, `deploy`, `rollback`, `status` and `history` share.

use anyhow::Result;
use clap::builder::styling::Style;
use skillquay_deploy::{NewTag, Problem, Report, Run, Target};
use skillquay_model::config::LOCAL;
use skillquay_model::paths;
use skillquay_model::text::count;

use crate::context::{self, Format, Status};

pub const BOLD: Style = Style::new().bold();
pub const LIMITS_CHANGED: &str = "~ the limits on calls";
/// A longer list is cut short, unless it is a plan.
const LISTED: usize = 20;

/// Tells Slack, prints the result, and gives the exit status.
pub fn finish(target: &Target, outcome: Result<Report>, format: Format) -> Result<Status> {
    if let Ok(report) = &outcome {
        match format {
            Format::Json => context::print_json(report)?,
            Format::Text => context::print(&text(target, report)),
        }
        print_trouble(&report.notes, &report.errors);
    }
    if let Err(error) = skillquay_deploy::notify(target, &outcome) {
        print_trouble(&[format!("Slack was not told: {error:#}")], &[]);
    }
    Ok(Status::failing_if(!outcome?.errors.is_empty()))
}

/// Under `--format json` they go to stderr, so that stdout is JSON alone.
pub fn print_findings(run: &Run, format: Format) {
    let text = run.findings.text();
    match format {
        Format::Text => context::print(&text),
        Format::Json => anstream::eprint!("{text}"),
    }
}

/// Advice that several errors in a row share is given once.
pub fn print_trouble(notes: &[String], errors: &[Problem]) {
    for note in notes {
        anstream::eprintln!("{BOLD}note{BOLD:#}: {note}");
    }
    for (index, error) in errors.iter().enumerate() {
        let is_last = errors.get(index + 1).is_none_or(|next| next.help != error.help);
        context::print_error(&plain(&error.message), is_last.then(|| plain(&error.help)).as_deref());
    }
}

fn text(target: &Target, report: &Report) -> String {
    let Report { environment, revision, .. } = report;
    let at = if *revision > 0 { format!(" (revision {revision})") } else { String::new() };
    let headline = match (report.restored, report.dry_run) {
        _ if !report.has_changes() => format!("Nothing changed in {environment}{at}"),
        (Some(restored), true) => format!("Would roll {environment} back to revision {restored}"),
        (Some(restored), false) => format!("Rolled {environment} back to revision {restored}{at}"),
        (None, true) => format!("Would deploy to {environment}"),
        (None, false) if report.registered.is_empty() => format!("Updated {environment}{at}"),
        (None, false) => format!("Deployed {} to {environment}{at}", count(report.registered.len(), "skill")),
    };
    let next =
        next_step(target, report).map(|step| format!("{BOLD}Next{BOLD:#}: {step}\n")).unwrap_or_default();
    let before = generated(&report.generated) + &tags(&report.tags, report.dry_run);
    format!("{before}{BOLD}{headline}{BOLD:#}\n{}{next}", changes(report))
}

fn generated(folders: &[String]) -> String {
    let Some(first) = folders.first() else { return String::new() };
    let holds_all = |above: &&str| folders.iter().all(|folder| paths::within(above, folder).is_some());
    let shared = [first.as_str()].into_iter().chain(paths::ancestors(first)).find(holds_all);
    let place = shared.filter(|shared| !shared.is_empty()).map_or_else(|| folders.join(", "), str::to_owned);
    format!("{BOLD}Wrote SDKs{BOLD:#} in {}\n", plain(&place))
}

pub fn tags(tags: &[NewTag], dry_run: bool) -> String {
    if tags.is_empty() {
        return String::new();
    }
    let line = |tag: &NewTag| match &tag.previous {
        Some(previous) => format!("{} (after {previous})", tag.name),
        None => tag.name.clone(),
    };
    let (verb, lines) = (if dry_run { "Would tag" } else { "Tagged" }, tags.iter().map(line).collect());
    format!("{BOLD}{verb} {}{BOLD:#}\n{}", count(tags.len(), "release"), list(lines, dry_run))
}

pub fn changes(report: &Report) -> String {
    let registered = report.registered.iter().map(|skill| {
        let was = skill.replaces.as_ref().map(|old| format!(" (was {old})")).unwrap_or_default();
        let breaks = skill.breaking.first().map(|change| format!(", breaking: {change}")).unwrap_or_default();
        format!("+ {} {}{was}{breaks}", skill.name, skill.version)
    });
    let retired = report.retired.iter().map(|id| format!("- {} {}", id.name, id.version));
    let withdrawn = report.withdrawn.iter().map(|id| format!("{} {} is withdrawn", id.name, id.version));
    let skipped = report
        .skipped
        .iter()
        .map(|skill| format!("{} {} is left out: {}", skill.name, skill.version, skill.reason));
    [
        list(registered.collect(), report.dry_run),
        list(retired.collect(), report.dry_run),
        list(Vec::from_iter(report.limits_changed.then(|| LIMITS_CHANGED.to_owned())), true),
        list(withdrawn.collect(), report.dry_run),
        list(skipped.collect(), true),
    ]
    .concat()
}

fn next_step(target: &Target, report: &Report) -> Option<String> {
    let environment = &report.environment;
    if report.dry_run || !target.has_revisions() {
        return None;
    }
    Some(match report.restored {
        _ if !report.has_changes() => return None,
        Some(_) => "merge a fix; only changed content goes live again".to_owned(),
        None if environment == LOCAL => {
            "`skillquay serve` serves them, and `skillquay ship --env production` releases them".to_owned()
        }
        None if target.is_embedded() => format!("`skillquay serve --env {environment}` serves them"),
        None if report.revision == 1 => format!("`skillquay status --env {environment}` shows what is live"),
        None => format!("`skillquay rollback --env {environment}` undoes this"),
    })
}

pub fn list(lines: Vec<String>, in_full: bool) -> String {
    let hidden = if in_full { 0 } else { lines.len().saturating_sub(LISTED) };
    let more = (hidden > 0).then(|| format!("… and {hidden} more; `--format json` lists them all"));
    let shown = lines.len() - hidden;
    lines.into_iter().take(shown).chain(more).map(item).collect()
}

pub fn item(line: String) -> String {
    format!("  {}\n", plain(&line))
}

/// A skill's words can neither move the cursor nor start a line that CI reads as a command.
pub fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

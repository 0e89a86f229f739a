//! `skillquay history`.

use std::num::NonZeroUsize;

use anyhow::Result;
use serde_json::json;
use skillquay_deploy::{Target, short_commit};
use skillquay_model::config::LOCAL;
use skillquay_registry::Record;

use super::deploy::summary::{self, BOLD, plain};
use crate::context::{self, Context, Format, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The environment
    #[arg(long, value_name = "NAME", default_value = LOCAL)]
    env: String,
    /// How many revisions to show, newest first
    #[arg(long, value_name = "N", default_value = "20")]
    limit: NonZeroUsize,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let records = skillquay_deploy::history(&Target::new(&context.root, &args.env, true)?, args.limit.get())?;
    match args.format {
        Format::Json => context::print_json(&json!({"revisions": records}))?,
        Format::Text if records.is_empty() => {
            context::print(&format!("Nothing was deployed to {} yet\n", args.env))
        }
        Format::Text => context::print(&records.iter().map(describe).collect::<String>()),
    }
    Ok(Status::Fine)
}

fn describe(record: &Record) -> String {
    let Record { revision, time, actor, source, .. } = record;
    let what = match (record.restores, &record.commit) {
        (Some(restored), _) => format!("rolled back to revision {restored}"),
        (None, Some(commit)) => format!("deployed {}", short_commit(commit)),
        (None, None) => "deployed a preview".to_owned(),
    };
    let added = record.added.iter().map(|live| format!("+ {} {}", live.name, live.version));
    let removed = record.removed.iter().map(|live| format!("- {} {}", live.name, live.version));
    let mut lines: Vec<_> = added.chain(removed).collect();
    if lines.is_empty() {
        lines.push(summary::LIMITS_CHANGED.to_owned());
    }
    let title = plain(&format!("{time}  {actor} {what} ({source})"));
    format!("{BOLD}Revision {revision}{BOLD:#}  {title}\n{}", summary::list(lines, false))
}

//! `skillquay status`.

use anyhow::Result;
use skillquay_deploy::{Target, short_commit};
use skillquay_model::config::LOCAL;
use skillquay_model::text::count;

use super::deploy::summary::{self, BOLD, plain};
use crate::context::{self, Context, Format, Status};
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    /// The environment
    #[arg(long, value_name = "NAME", default_value = LOCAL)]
    env: String,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let target = Target::new(&context.root, &args.env, true)?;
    let status = progress::during("Comparing", || skillquay_deploy::status(&target))?;
    if args.format == Format::Json {
        context::print_json(&status)?;
        return Ok(Status::Fine);
    }
    let commit = status.commit.iter().map(|commit| format!(", commit {}", plain(short_commit(commit))));
    let (commit, live) = (commit.collect::<String>(), count(status.skills.len(), "live version"));
    let mut text = format!("{BOLD}{}{BOLD:#}: revision {}{commit}, {live}\n", args.env, status.revision);
    for skill in &status.skills {
        let owner = if skill.is_ours { String::new() } else { format!(" (from {})", skill.source) };
        text += &summary::item(format!("{} {}{owner}", skill.name, skill.version));
    }
    if let Some(pending) = &status.pending {
        text += if pending.has_changes() {
            "A deploy would change:\n"
        } else {
            "A deploy would change nothing\n"
        };
        text += &summary::changes(pending);
    }
    context::print(&text);
    match &status.pending {
        Some(pending) => summary::print_trouble(&pending.notes, &pending.errors),
        None => summary::print_trouble(status.note.as_slice(), &[]),
    }
    Ok(Status::Fine)
}

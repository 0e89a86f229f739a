//! `skillquay release`.

use anyhow::Result;
use serde_json::json;
use skillquay_deploy::{Run, Target};
use skillquay_model::config::PRODUCTION;

use super::deploy::summary;
use crate::context::{self, Context, Format, Status};
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    /// The environment whose branch may release
    #[arg(long, value_name = "NAME", default_value = PRODUCTION)]
    env: String,
    /// Show the tags, but make none
    #[arg(long)]
    dry_run: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let target = Target::for_tags(&context.root, &args.env, args.dry_run)?;
    let mut run = progress::during("Checking", || Run::for_release(&target))?;
    summary::print_findings(&run, args.format);
    let tags = progress::during("Releasing", || run.release())?;
    let (errors, notes) = (run.problems(), run.notes());
    match args.format {
        Format::Json => {
            context::print_json(
                &json!({"tags": tags, "errors": errors, "notes": notes, "dry_run": args.dry_run}),
            )?;
        }
        Format::Text if tags.is_empty() => context::print("Nothing to release\n"),
        Format::Text => context::print(&summary::tags(&tags, args.dry_run)),
    }
    summary::print_trouble(&notes, &errors);
    Ok(Status::failing_if(!errors.is_empty()))
}

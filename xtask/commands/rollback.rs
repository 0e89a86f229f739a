//! `skillquay rollback`.

use anyhow::Result;
use skillquay_deploy::Target;

use super::deploy::summary;
use crate::context::{Context, Format, Status};
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    /// The environment
    #[arg(long, value_name = "NAME")]
    env: String,
    /// The revision to restore; by default the one before the deploy that is in effect
    #[arg(long, value_name = "N")]
    to: Option<u64>,
    /// Show the plan, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let target = Target::new(&context.root, &args.env, args.dry_run)?;
    let outcome = progress::during("Rolling back", || skillquay_deploy::rollback(&target, args.to));
    summary::finish(&target, outcome, args.format)
}

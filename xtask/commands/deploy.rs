//! `skillquay deploy`.

pub(super) mod summary;

use anyhow::Result;
use skillquay_deploy::{Run, Target};
use skillquay_model::config::LOCAL;

use crate::context::{Context, Format, Status};
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    /// The environment
    #[arg(long, value_name = "NAME", default_value = LOCAL)]
    env: String,
    /// The commit to deploy; by default `HEAD`
    #[arg(long = "ref", value_name = "REV")]
    revision: Option<String>,
    /// Show the plan, but change nothing
    #[arg(long)]
    dry_run: bool,
    /// Deploy even if the live commit is newer or unrelated
    #[arg(long)]
    force: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let target = Target::new(&context.root, &args.env, args.dry_run)?;
    let deploy = || Run::for_deploy(&target, args.revision.as_deref())?.deploy(args.force);
    summary::finish(&target, progress::during("Deploying", deploy), args.format)
}

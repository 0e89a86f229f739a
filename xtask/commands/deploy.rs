//! `skillquay deploy`, and what `ship` shares with it.

pub(super) mod summary;

use anyhow::Result;
use skillquay_deploy::{Report, Run, Target};
use skillquay_model::Failure;
use skillquay_model::config::LOCAL;

use crate::context::{Context, Format, Status};
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    deployment: Deployment,
    /// The commit to deploy; by default `HEAD`
    #[arg(long = "ref", value_name = "REV")]
    revision: Option<String>,
}

#[derive(clap::Args)]
pub struct Deployment {
    /// The environment; `local` previews the work tree and makes no tag
    #[arg(long, value_name = "NAME", default_value = LOCAL)]
    env: String,
    /// Show the plan, but change nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Deploy even if the live commit is newer or unrelated
    #[arg(long)]
    pub(super) force: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    pub(super) format: Format,
}

impl Deployment {
    /// Reads the repository, acts on it, and reports.
    pub(super) fn carry_out(
        &self,
        context: &Context,
        read: impl FnOnce(&Target) -> Result<Run<'_>>,
        act: impl FnOnce(&mut Run) -> Result<Report>,
    ) -> Result<Status> {
        let target = Target::new(&context.root, &self.env, self.dry_run)?;
        let outcome = match read(&target) {
            // A dirty tree or another branch is no news for the team's channel.
            Err(error) if error.downcast_ref::<Failure>().is_some_and(|failure| failure.refused) => {
                return Err(error);
            }
            // The analysis is never freed: exiting does that far more quickly.
            run => run.and_then(|run| act(Box::leak(Box::new(run)))),
        };
        summary::finish(&target, outcome, self.format)
    }
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let (revision, force) = (args.revision.as_deref(), args.deployment.force);
    args.deployment.carry_out(
        context,
        |target| progress::during("Reading", || Run::for_deploy(target, revision, force)),
        |run| progress::during("Deploying", || run.deploy(force)),
    )
}

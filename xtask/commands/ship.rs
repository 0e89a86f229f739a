//! `skillquay ship`.

use anyhow::Result;
use skillquay_codegen::Options;
use skillquay_deploy::{Problem, Report, Run, Target};
use skillquay_model::Failure;
use skillquay_model::config::LOCAL;

use super::codegen;
use super::deploy::summary;
use crate::context::{Context, Format, Status};
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    /// The environment; `local` previews the work tree and makes no tag
    #[arg(long, value_name = "NAME", default_value = LOCAL)]
    env: String,
    /// Check, and show what would be tagged and deployed, but change nothing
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
    let outcome = match progress::during("Checking", || Run::for_release(&target)) {
        // A dirty tree or another branch is no news for the team's channel.
        Err(error) if error.downcast_ref::<Failure>().is_some_and(|failure| failure.refused) => {
            return Err(error);
        }
        // The analysis is never freed: exiting does that far more quickly.
        checked => checked.and_then(|run| ship(context, &args, Box::leak(Box::new(run)))),
    };
    summary::finish(&target, outcome, args.format)
}

fn ship(context: &Context, args: &Args, run: &mut Run) -> Result<Report> {
    summary::print_findings(run, args.format);
    let options = Options { skip_if_current: true, ..Options::default() };
    let sdks = (!args.dry_run).then(|| codegen::generate(context, &run.project, &run.units, &options));
    let tags = progress::during("Releasing", || run.release())?;
    let mut report = progress::during("Deploying", || run.deploy(args.force))?;
    report.tags = tags;
    match sdks {
        Some(Ok(sdks)) => {
            let folders =
                sdks.changes.iter().filter(|changes| !changes.is_empty()).map(|changes| &changes.out);
            let short =
                folders.map(|out| out.strip_prefix(&context.root).unwrap_or(out).display().to_string());
            report.generated = short.collect();
        }
        Some(Err(error)) => {
            report.errors.push(Problem::from_error(&error, "run `skillquay codegen` to try again"))
        }
        None => {}
    }
    Ok(report)
}

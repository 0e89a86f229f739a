//! `skillquay ship`.

use anyhow::Result;
use skillquay_codegen::Options;
use skillquay_deploy::{Problem, Report, Run};

use super::codegen;
pub use super::deploy::Deployment as Args;
use super::deploy::summary;
use crate::context::{Context, Status};
use crate::progress;

pub fn run(context: &Context, args: Args) -> Result<Status> {
    args.carry_out(
        context,
        |target| progress::during("Checking", || Run::for_release(target)),
        |run| ship(context, &args, run),
    )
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

//! `skillquay derive`.

use anyhow::Result;
use skillquay_model::text::count;

use crate::context::{self, Context, Status};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(context: &Context, _args: Args) -> Result<Status> {
    let project = context.project()?;
    let outcome = skillquay_analysis::write_derived(project)?;
    let report = skillquay_check::present(project);
    if report.has_errors() || project.skills.is_empty() {
        context::print(&report.text());
    }
    context::print(&outcome.written.iter().map(|path| format!("wrote {path}\n")).collect::<String>());
    let total = count(outcome.written.len() + outcome.fresh, "contract");
    context::print(&format!("{total} derived, {} already up to date\n", outcome.fresh));
    Ok(Status::failing_if(report.has_errors()))
}

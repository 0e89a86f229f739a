//! `skillquay bump`.

use anyhow::Result;
use skillquay_analysis::{Comparison, Project, versions};

use crate::context::{self, Context, Status};
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    /// Bump only what changed since this branch left REV, and measure untagged skills against it
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    match args.base {
        None => bump(context.project()?, None),
        Some(base) => {
            let comparison = progress::during("Comparing skills", || Comparison::load(&context.root, &base))?;
            bump(&comparison.new, Some(&comparison.old))
        }
    }
}

fn bump(project: &Project, base: Option<&Project>) -> Result<Status> {
    if let Some(git) = project.snapshot.git() {
        git.require_history()?;
    }
    let edits = versions::edits(project, &versions::plan(project, base)?)?;
    for edit in &edits {
        project.snapshot.write(&edit.file, &edit.content)?;
        for (old, new) in &edit.raised {
            context::print(&format!("{}: {old} -> {new}\n", edit.file));
        }
    }
    if edits.is_empty() {
        context::print("no declared version needs to rise\n");
    }
    Ok(Status::Fine)
}

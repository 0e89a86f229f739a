//! `skillquay diff`.

use anyhow::Result;
use skillquay_review::{Delivery, Diff};

use crate::context::{Context, Status, print, print_json};
use crate::progress;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(clap::Args)]
pub struct Args {
    /// Compare the work tree with the commit at which this branch left REV
    #[arg(long, value_name = "REV")]
    base: String,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Keep one comment on the pull request up to date, or write the job summary where that is not allowed
    #[arg(long)]
    comment: bool,
    /// The pull request to comment on; by default, the one that GitHub Actions is running for
    #[arg(long, value_name = "NUMBER", requires = "comment")]
    pull_request: Option<u64>,
    /// Exit with status 1 if a change breaks
    #[arg(long)]
    deny_breaking: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let diff = progress::during("Comparing", || Diff::since(&context.root, &args.base))?;
    match args.format {
        Format::Text => print(&diff.text()),
        Format::Json => print_json(&diff)?,
        Format::Markdown => print(&diff.markdown()),
    }
    if args.comment {
        match progress::during("Commenting", || skillquay_review::comment(&diff, args.pull_request))? {
            Delivery::Created => eprintln!("Commented on the pull request"),
            Delivery::Updated => eprintln!("Updated the comment on the pull request"),
            Delivery::Unneeded => eprintln!("The pull request needs no new comment"),
            Delivery::Summary(obstacle) => {
                eprintln!("Wrote the job summary instead of a comment: {obstacle}")
            }
        }
    }
    Ok(Status::failing_if(args.deny_breaking && diff.breaks()))
}

//! `skillquay explain`.

use anyhow::Result;

use crate::context::{Context, Status, print};

#[derive(clap::Args)]
pub struct Args {
    /// The rule's name, as a finding shows it; left out, every rule is listed
    rule: Option<String>,
    /// Print the manual of all rules, as Markdown
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub fn run(_context: &Context, args: Args) -> Result<Status> {
    print(&match args.rule {
        Some(rule) => skillquay_check::explain(&rule)?,
        None if args.all => skillquay_check::rules_page(),
        None => skillquay_check::rule_list(),
    });
    Ok(Status::Fine)
}

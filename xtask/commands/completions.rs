//! `skillquay completions`.

use anyhow::Result;
use clap::CommandFactory;

use crate::context::{self, Context, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The shell that will read them
    shell: clap_complete::Shell,
}

pub fn run(_context: &Context, args: Args) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "skillquay", &mut script);
    context::print(&String::from_utf8(script)?);
    Ok(Status::Fine)
}

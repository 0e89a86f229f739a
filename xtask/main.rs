//! The `skillquay` command line: arguments, progress and printing.

mod commands;
mod context;
mod progress;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use skillquay_model::Failure;

use crate::context::Context;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Checks, versions, ships and serves a git repository of AI-agent skills.
#[derive(Parser)]
#[command(
    name = "skillquay",
    version,
    after_help = "Exit status: 0 fine, 1 findings or refused, 2 could not run."
)]
struct Cli {
    /// The repository; by default the one that holds the current folder
    #[arg(short = 'C', value_name = "DIR", global = true)]
    directory: Option<PathBuf>,
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    skillquay_analysis::prepare_threads();
    match Context::new(cli.directory).and_then(|context| cli.command.run(&context)) {
        Ok(status) => ExitCode::from(status as u8),
        Err(error) => {
            let failure = error.chain().find_map(|cause| cause.downcast_ref::<Failure>());
            context::print_error(&format!("{error:#}"), failure.map(|failure| failure.help.as_str()));
            ExitCode::from(if failure.is_some_and(|failure| failure.refused) { 1 } else { 2 })
        }
    }
}

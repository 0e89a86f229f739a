//! `skillquay check`.

use anyhow::Result;
use skillquay_check::{Options, check_repository};

use crate::context::{Context, Status, print, print_json};
use crate::progress;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// Annotations and a job summary for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

#[derive(clap::Args)]
pub struct Args {
    /// Check only the skills that changed since this branch left REV, and search its commits for secrets
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Rewrite each stale generated schema.json
    #[arg(long)]
    fix: bool,
    /// Show every warning in full, instead of grouping those of one kind
    #[arg(long)]
    all: bool,
    /// Exit with status 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let options = Options { base: args.base.as_deref(), fix: args.fix };
    let report = progress::during("Checking", || check_repository(&context.root, &options))?;
    match args.format {
        Format::Text if args.all => print(&report.full_text()),
        Format::Text => print(&report.text()),
        Format::Json => print_json(&report)?,
        Format::Sarif => print_json(&report.sarif())?,
        Format::Github => {
            print(&report.annotations());
            if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
                report.append_job_summary(path.as_ref())?;
            }
        }
    }
    Ok(Status::failing_if(report.has_errors() || (args.deny_warnings && !report.diagnostics.is_empty())))
}

//! `skillquay install`.

use anyhow::{Result, bail};
use skillquay_catalog::install::{self, Request};
use skillquay_model::Failure;

use super::search::IndexArgs;
use crate::context::{self, Context, Status};
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    /// The skill, and the versions that will do: weather, weather@1, weather@^1.2
    #[arg(value_name = "NAME[@RANGE]")]
    skill: String,
    #[command(flatten)]
    index: IndexArgs,
    /// Install it under another name
    #[arg(long = "as", value_name = "NAME")]
    rename: Option<String>,
    /// The folder to put it in [default: the first of `skills` in deploy.yaml, else skills]
    #[arg(long, value_name = "DIR")]
    into: Option<String>,
    /// Verify and check it, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let request = Request {
        wanted: &args.skill,
        from: args.index.from.as_deref(),
        key: args.index.key.as_deref(),
        rename: args.rename.as_deref(),
        into: args.into.as_deref(),
    };
    let plan = progress::during("Verifying", || install::plan(&context.root, &request))?;
    let name = format!("{}@{}", plan.spec.name, plan.version).escape_debug().to_string();
    if !plan.report.diagnostics.is_empty() {
        context::print(&plan.report.text());
    }
    if plan.report.has_errors() {
        let help = "nothing was installed; `policy` in deploy.yaml can allow what you accept";
        bail!(Failure::refusal(format!("`{name}` does not pass this repository's checks"), help));
    }
    skillquay_router::block_on(skillquay_runner::check_runtime(&plan.spec))?;
    if let Some(date) = &plan.spec.deprecated_at {
        context::print_warning(&format!("`{name}` is deprecated as of {date}"));
    }

    let scope: Vec<_> =
        plan.spec.scope.iter().map(|entry| entry.to_string().escape_debug().to_string()).collect();
    context::print(&format!(
        "Verified {name}\nScope: {}\n",
        if scope.is_empty() { "none".to_owned() } else { scope.join(", ") }
    ));
    if !args.dry_run {
        plan.apply(&context.root)?;
    }
    let replaced = plan.replaces.map(|version| format!(", in place of {version}")).unwrap_or_default();
    context::print(&format!(
        "{} `{}`{replaced}\n",
        if args.dry_run { "Would install into" } else { "Installed into" },
        plan.path
    ));
    Ok(Status::Fine)
}

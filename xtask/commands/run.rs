//! `skillquay run`.

use std::io::Read;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};
use skillquay_analysis::Project;
use skillquay_model::Failure;
use skillquay_router::{Local, Options};
use skillquay_runner::ErrorCode;

use crate::context::{self, Context, Format, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The skill's name or folder
    name: String,
    /// The input, or `-` to read it from stdin
    #[arg(value_name = "JSON", default_value = "{}")]
    input: String,
    /// Validate the input and run nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    call: CallArgs,
}

/// What `run` and `test` share.
#[derive(clap::Args)]
pub struct CallArgs {
    /// A file of NAME=value lines; a skill gets the names in its scope
    #[arg(long, value_name = "FILE")]
    env_file: Option<PathBuf>,
    /// Run handlers with all of your own rights
    #[arg(long)]
    no_sandbox: bool,
    /// The time zone that a `timezone_aware` skill gets [default: UTC]
    #[arg(long, value_name = "ZONE")]
    time_zone: Option<String>,
    /// How to print results and failed calls
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

impl CallArgs {
    pub fn local(&self, context: &Context) -> Result<Local> {
        let (env_file, sandbox) = (self.env_file.clone(), !self.no_sandbox);
        let mut local = Local::new(Options { env_file, sandbox, ..Options::new(&context.root) })?;
        local.time_zone.clone_from(&self.time_zone);
        Ok(local)
    }
}

/// Drops the skills that cannot be loaded, and shows why. Returns whether there were any.
pub fn drop_broken(project: &mut Project) -> bool {
    project.findings.clear();
    let report = skillquay_check::present(project);
    if report.has_errors() {
        anstream::eprint!("{}", report.text());
    }
    let mut indices = 0..;
    project.skills.retain(|_| indices.next().is_some_and(|index| !report.blocks(index)));
    report.has_errors()
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let input = read_input(args.input)?;
    let mut project = Project::picked(&context.root, &[args.name])?;
    if drop_broken(&mut project) {
        return Ok(Status::Findings);
    }
    let (skill, local) = (&project.skills[0], args.call.local(context)?);
    let result = if args.dry_run {
        local.validate(skill, &input).map(|()| json!({"valid": true}))
    } else {
        skillquay_router::block_on(async {
            let result = local.call(skill, &input).await;
            local.shutdown().await;
            Ok(result)
        })?
    };
    let error = match result {
        Ok(output) => return context::print_json(&output).map(|()| Status::Fine),
        Err(error) => error,
    };
    if args.call.format == Format::Json {
        context::print_json(&error.to_json())?;
    }
    let message = format!("{}: {error}", error.code);
    anyhow::ensure!(error.code != ErrorCode::ProviderUnavailable, message);
    context::print_error(&message, None);
    Ok(Status::Findings)
}

fn read_input(mut text: String) -> Result<Value> {
    if text == "-" {
        text.clear();
        std::io::stdin().read_to_string(&mut text)?;
    }
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
        let help = r#"quote it for your shell, as in '{"city": "Oslo"}'"#;
        Failure::new(format!("the input is not JSON: {error}"), help).into()
    })
}

//! `skillquay codegen`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use skillquay_analysis::{Project, Unit, versions};
use skillquay_codegen::{Api, Language, Options, Outcome};
use skillquay_model::text::count;

use crate::context::{self, Context, Status};
use crate::progress;

/// How many stale files of one language are named.
const MAX_LISTED: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// What to generate; by default what deploy.yaml lists, or else everything
    #[arg(long = "lang", value_name = "LANGUAGE", value_delimiter = ',', value_parser = language_parser())]
    languages: Vec<Language>,
    /// Write here instead; several languages each get a folder inside it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write nothing, and fail if a generated file is out of date
    #[arg(long)]
    check: bool,
}

fn language_parser() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(Language::ALL.map(Language::name)).try_map(|name| name.parse::<Language>())
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let options =
        Options { languages: args.languages, out: args.out, check: args.check, skip_if_current: false };
    let project = context.project()?;
    let outcome = generate(context, project, &versions::plan(project, None)?, &options)?;
    context::print(&describe(&context.root, &outcome, options.check));
    let loading = skillquay_check::present(project);
    if loading.has_errors() {
        anstream::eprint!("{}", loading.text());
    }
    let is_stale = options.check && outcome.changes.iter().any(|changes| !changes.is_empty());
    if is_stale {
        context::print_error(
            "generated files are out of date",
            Some("run `skillquay codegen` and commit the result"),
        );
    }
    Ok(Status::failing_if(is_stale || !outcome.left_out.is_empty() || loading.has_errors()))
}

/// Generates from a project that is already loaded, and names on stderr the skills that it leaves out.
pub fn generate(context: &Context, project: &Project, units: &[Unit], options: &Options) -> Result<Outcome> {
    let redacted = skillquay_check::redacted_specs(project);
    let spec = |index: usize| redacted[index].as_deref().unwrap_or(&project.skills[index].spec);
    let apis = units
        .iter()
        .flat_map(|unit| unit.skills.iter().map(|index| Api { spec: spec(*index), version: &unit.version }));
    let outcome = progress::during("Generating SDKs", || {
        skillquay_codegen::generate(&context.root, project.config(), &apis.collect::<Vec<_>>(), options)
    })?;
    for skill in &outcome.left_out {
        context::print_error(
            &format!("`{}` is left out of the SDKs: {}", skill.name, skillquay_check::mask(&skill.reason)),
            None,
        );
    }
    Ok(outcome)
}

fn describe(root: &Path, outcome: &Outcome, is_check: bool) -> String {
    if outcome.changes.is_empty() && outcome.skills == 0 {
        return "no skill is callable, so there is nothing to generate\n".to_owned();
    }
    if outcome.changes.is_empty() {
        return "no SDK is committed, so none is stale; to commit one, give it an `out` in deploy.yaml\n"
            .to_owned();
    }
    let short = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
    let mut text = String::new();
    for changes in &outcome.changes {
        let (written, removed) = (changes.written.len(), changes.removed.len());
        let state = match removed {
            _ if changes.is_empty() => "up to date".to_owned(),
            _ if is_check => format!("{} stale", count(written + removed, "file")),
            0 => format!("{} written", count(written, "file")),
            _ => format!("{} written, {removed} removed", count(written, "file")),
        };
        let (language, skills) = (changes.language.name(), count(outcome.skills, "skill"));
        let _ = writeln!(text, "{language:<10}  {}: {skills}, {state}", short(&changes.out));
        for path in changes.written.iter().chain(&changes.removed).filter(|_| is_check).take(MAX_LISTED) {
            let _ = writeln!(text, "  {}", short(path));
        }
    }
    text
}

//! `skillquay list`.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use skillquay_analysis::{Project, versions};
use skillquay_model::{Capability, Kind, Version};

use crate::context::{self, Context, Format, Status};
use crate::{progress, table};

#[derive(clap::Args)]
pub struct Args {
    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    path: &'a str,
    kind: Kind,
    /// The declared version, or else the one that the skill is or would be released as.
    version: &'a Version,
    uses: BTreeSet<&'a Capability>,
    description: &'a str,
}

#[derive(Serialize)]
struct Listing<'a> {
    skills: Vec<Row<'a>>,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let project = context.project()?;
    let units = progress::during("Reading tags", || versions::plan(project, None))?;
    let mut rows: Vec<_> = units
        .iter()
        .flat_map(|unit| unit.skills.iter().map(|index| row(project, *index, &unit.version)))
        .collect();
    rows.sort_by_key(|row| row.path);

    let report = skillquay_check::present(project);
    match args.format {
        Format::Json => {
            context::print_masked(&format!("{}\n", serde_json::to_string_pretty(&Listing { skills: rows })?))
        }
        Format::Text if rows.is_empty() => anstream::eprint!("{}", report.text()),
        Format::Text => context::print_masked(&table::render(
            ["NAME", "KIND", "VERSION", "PATH", "USES"],
            rows.iter().map(cells),
        )),
    }
    if report.has_errors() {
        eprintln!("some skills have errors, so this list may be incomplete; `skillquay check` shows them");
    }
    Ok(Status::Fine)
}

fn row<'a>(project: &'a Project, index: usize, planned: &'a Version) -> Row<'a> {
    let skill = &project.skills[index];
    Row {
        name: &skill.spec.name,
        path: if skill.path.is_empty() { "." } else { &skill.path },
        kind: skill.spec.kind,
        version: skill.version.as_ref().unwrap_or(planned),
        uses: skill.uses.iter().map(|used| &used.capability).collect(),
        description: &skill.spec.description,
    }
}

fn cells(row: &Row<'_>) -> [String; 5] {
    let kind = if row.kind == Kind::Callable { "callable" } else { "instruction" };
    let uses: Vec<_> = row.uses.iter().map(ToString::to_string).collect();
    [row.name.to_owned(), kind.to_owned(), row.version.to_string(), row.path.to_owned(), uses.join(" ")]
}

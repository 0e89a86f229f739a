//! `skillquay search`.

use anyhow::Result;
use serde_json::json;
use skillquay_catalog::{Lock, Published};
use skillquay_router::SearchIndex;

use crate::context::{self, Context, Format, Status};
use crate::table;

const DESCRIPTION_CHARACTERS: usize = 90;

#[derive(clap::Args)]
pub struct Args {
    /// What to look for; with none, every skill is listed
    words: Vec<String>,
    #[command(flatten)]
    index: IndexArgs,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Args)]
pub struct IndexArgs {
    /// The URL or folder of a published site [default: the only one in skillquay.lock]
    #[arg(long, value_name = "URL")]
    pub from: Option<String>,
    /// The publisher's public key, unless skillquay.lock has it
    #[arg(long)]
    pub key: Option<String>,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let lock = Lock::read(&context.root)?;
    let site = lock.site(args.index.from.as_deref())?;
    let pin = lock.pin(&site, args.index.key.as_deref())?;
    let index = site.index(pin.as_ref())?;
    if pin.is_none() {
        context::print_warning(
            "no key is pinned for this index, so its signature was not checked; pass `--key`",
        );
    }
    let mut found: Vec<_> = index.current().collect();
    if !args.words.is_empty() {
        let ranked = SearchIndex::new(found.iter().map(|skill| &skill.spec)).search(&args.words.join(" "));
        found = ranked.into_iter().map(|position| found[position]).collect();
    }
    match args.format {
        Format::Json => context::print_json(&json!({ "skills": found }))?,
        Format::Text if found.is_empty() => context::print("no skill matches\n"),
        Format::Text => {
            context::print(&table::render(["NAME", "VERSION", "DESCRIPTION"], found.into_iter().map(cells)))
        }
    }
    Ok(Status::Fine)
}

fn cells(Published { spec, version, .. }: &Published) -> [String; 3] {
    let note = if spec.deprecated_at.is_some() { "(deprecated) " } else { "" };
    let mut description: String = spec.description.chars().take(DESCRIPTION_CHARACTERS).collect();
    if description.len() < spec.description.len() {
        description.push('…');
    }
    [spec.name.clone(), version.to_string(), format!("{note}{description}")]
}

//! `skillquay new`.

use anyhow::Result;
use serde_json::json;
use skillquay_analysis::Project;
use skillquay_model::Language;
use skillquay_runner::scaffold;

use crate::context::{self, Context, Format, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The skill's name, which is also its folder's
    name: String,
    /// The handler's language, or `markdown` for a skill of instructions
    #[arg(long, value_enum, default_value_t = Lang::Python)]
    lang: Lang,
    /// How to print the files that were written
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Lang {
    #[value(alias = "py")]
    Python,
    #[value(alias = "ts")]
    Typescript,
    #[value(alias = "js")]
    Javascript,
    #[value(alias = "rs")]
    Rust,
    #[value(alias = "md")]
    Markdown,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let language = match args.lang {
        Lang::Python => Some(Language::Python),
        Lang::Typescript => Some(Language::TypeScript),
        Lang::Javascript => Some(Language::JavaScript),
        Lang::Rust => Some(Language::Rust),
        Lang::Markdown => None,
    };
    let project = Project::named(&context.root, std::slice::from_ref(&args.name))?;
    let files = scaffold::create(&project.snapshot, &project.skills, &args.name, language)?;
    if args.format == Format::Json {
        context::print_json(&json!({"files": files}))?;
    } else {
        context::print(&files.iter().map(|file| format!("Created {file}\n")).collect::<String>());
        let next = if language.is_some() { format!("test {}", args.name) } else { "check".to_owned() };
        anstream::eprintln!("Edit it, then run `skillquay {next}`.");
    }
    Ok(Status::Fine)
}

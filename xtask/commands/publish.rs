//! `skillquay publish`.

use std::path::PathBuf;

use anyhow::Result;
use skillquay_catalog::SigningKey;
use skillquay_model::config::PRODUCTION;
use skillquay_model::text::count;

use crate::context::{self, Context, Status};
use crate::progress;

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write the site to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Leave out what this environment has retired or rolled back
    #[arg(long, value_name = "NAME", default_value = PRODUCTION)]
    env: String,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let key = SigningKey::from_environment()?;
    let publication = progress::during("Publishing", || {
        let is_taken_out = skillquay_deploy::taken_out(&context.root, &args.env)?;
        skillquay_catalog::publish(&context.root, &args.out, &key, &is_taken_out)
    })?;
    publication.notes.iter().for_each(|note| context::print_warning(note));
    let (versions, skills) = (count(publication.versions, "version"), count(publication.skills, "skill"));
    context::print(&format!("Published {versions} of {skills} to `{}`\n", args.out.display()));
    context::print(&format!("Once it is hosted: skillquay install NAME --from URL --key {}\n", key.public()));
    Ok(Status::Fine)
}

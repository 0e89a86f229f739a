//! `skillquay keygen`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use skillquay_catalog::{SIGNING_KEY_VARIABLE, SigningKey};

use crate::context::{self, Context, Status};

#[derive(clap::Args)]
pub struct Args {
    /// The new file for the private key, outside the repository [default: ~/.config/skillquay/signing-key]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let default = || Some(std::env::home_dir()?.join(".config/skillquay/signing-key"));
    let file = args.out.or_else(default).context("there is no home folder; pass `--out`")?;
    let key = SigningKey::create(&file, &context.root)?;
    context::print(&format!("{}\n", key.public()));
    eprintln!("That is the public key, for those who install your skills.");
    eprintln!(
        "The private key is in `{}`; `publish` reads it from `{SIGNING_KEY_VARIABLE}`.",
        file.display()
    );
    Ok(Status::Fine)
}

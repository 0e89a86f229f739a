//! `skillquay init`.

use anyhow::Result;
use skillquay_deploy::setup;
use skillquay_model::config;

use crate::context::{self, Context, Status};

#[derive(clap::Args)]
pub struct Args {
    /// Also make `cargo xtask X` run `skillquay X`
    #[arg(long)]
    xtask: bool,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    for (path, is_new) in setup::write(&context.root, args.xtask)? {
        context::print(&if is_new {
            format!("Created {path}\n")
        } else if path.starts_with(".cargo/") {
            let alias = include_str!("../../templates/init/cargo-config.toml");
            format!("Kept {path}, which exists; `cargo xtask` needs this in it:\n{alias}")
        } else if path == config::FILE && !skillquay_repo::holds_config(&context.root) {
            format!("Kept {path}, which is another tool's; the defaults apply until you move it\n")
        } else {
            format!("Kept {path}, which exists\n")
        });
    }
    eprintln!(
        "Next: `skillquay new NAME` adds a skill, and `skillquay ship` checks and previews all of them."
    );
    eprintln!(
        "On GitHub, set the variable SKILLQUAY_REPOSITORY to the OWNER/NAME that you get Skillquay from."
    );
    Ok(Status::Fine)
}

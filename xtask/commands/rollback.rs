//! `skillquay rollback`.

use anyhow::Result;

use crate::context::{Context, Status};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_context: &Context, _args: Args) -> Result<Status> {
    anyhow::bail!("`rollback` is not built yet")
}

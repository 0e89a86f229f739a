//! `skillquay serve`.

use anyhow::Result;

use crate::context::{Context, Status};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_context: &Context, _args: Args) -> Result<Status> {
    anyhow::bail!("`serve` is not built yet")
}

//! `skillquay explain`.

use anyhow::Result;

use crate::context::{Context, Status};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_context: &Context, _args: Args) -> Result<Status> {
    anyhow::bail!("`explain` is not built yet")
}

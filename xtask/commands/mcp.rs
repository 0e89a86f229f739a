//! `skillquay mcp`.

use anyhow::Result;

use super::serve::RouterArgs;
use crate::context::{Context, Status};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    router: RouterArgs,
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let (options, store) = args.router.start(context);
    skillquay_router::block_on(skillquay_router::serve_stdio(&options, &store))?;
    Ok(Status::Fine)
}

//! `skillquay serve`.

use std::path::PathBuf;

use anyhow::Result;
use skillquay_model::config::LOCAL;
use skillquay_router::{Listener, Options, StoreChoice};

use crate::context::{Context, Format, Status};

#[derive(clap::Args)]
#[command(
    after_help = "The admin token is SKILLQUAY_TOKEN, or else one that is generated into .skillquay/token."
)]
pub struct Args {
    /// The address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
    /// A web origin whose pages may use /mcp, beside those on loopback; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    #[command(flatten)]
    router: RouterArgs,
}

/// Which registry a command opens.
#[derive(clap::Args)]
pub struct StoreArgs {
    /// The environment whose embedded registry to use [default: local]
    #[arg(long, value_name = "NAME", global = true)]
    env: Option<String>,
    /// A registry elsewhere: redis://HOST, valkey://HOST or sqlite:PATH
    #[arg(long, value_name = "URL", env = "SKILLQUAY_STORE", hide_env_values = true, global = true)]
    store: Option<String>,
}

impl StoreArgs {
    /// `--env` wins, since the store may come from a variable that the user has forgotten.
    pub fn choice(self) -> StoreChoice {
        match (self.env, self.store) {
            (None, Some(url)) => StoreChoice::Url(url),
            (name, _) => StoreChoice::Environment(name.unwrap_or_else(|| LOCAL.to_owned())),
        }
    }
}

/// What `serve` and `mcp` share.
#[derive(clap::Args)]
pub struct RouterArgs {
    #[command(flatten)]
    store: StoreArgs,
    /// A file of NAME=value lines; a skill gets only the names in its scope
    #[arg(long, value_name = "FILE")]
    env_file: Option<PathBuf>,
    /// Run handlers with all the rights of this process
    #[arg(long)]
    no_sandbox: bool,
    /// The most worker processes, across all skills [default: 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    max_workers: Option<u16>,
    /// The most calls of one skill that may wait for a worker or an endpoint [default: 1024]
    #[arg(long, value_name = "N")]
    max_queue: Option<usize>,
    /// The form of the log, which goes to stderr
    #[arg(long, value_name = "FORMAT", value_enum, default_value_t)]
    log_format: Format,
    /// Log every call, and not only those in which a skill fails
    #[arg(long)]
    log_calls: bool,
}

impl RouterArgs {
    /// Starts the log, and returns the rest of the choices.
    pub fn start(self, context: &Context) -> (Options, StoreChoice) {
        skillquay_router::start_logging(self.log_format == Format::Json, self.log_calls);
        let options = Options {
            root: context.root.clone(),
            env_file: self.env_file,
            sandbox: !self.no_sandbox,
            max_workers: self.max_workers.map(usize::from),
            max_queue: self.max_queue,
        };
        (options, self.store.choice())
    }
}

pub fn run(context: &Context, args: Args) -> Result<Status> {
    let (options, store) = args.router.start(context);
    let listener = Listener { address: args.listen, origins: args.allow_origin };
    skillquay_router::block_on(skillquay_router::serve_http(&options, &store, listener))?;
    Ok(Status::Fine)
}

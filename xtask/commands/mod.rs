//! One file for each command.

mod bump;
mod check;
mod codegen;
mod completions;
mod deploy;
mod derive;
mod diff;
mod explain;
mod history;
mod init;
mod install;
mod keygen;
mod keys;
mod list;
mod mcp;
mod new;
mod publish;
mod release;
mod rollback;
mod run;
mod search;
mod serve;
mod ship;
mod status;
mod test;

use crate::context::{Context, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check, generate SDKs, release, deploy and notify
    Ship(ship::Args),
    /// Set up a repository: deploy.yaml and its workflows
    Init(init::Args),
    /// Scaffold a skill, with an example case
    New(new::Args),
    /// List the skills and what each one uses
    List(list::Args),
    /// Write each derived contract to the skill's schema.json
    Derive(derive::Args),
    /// Report every finding
    Check(check::Args),
    /// Explain a rule, or list them all
    Explain(explain::Args),
    /// Show what changed in each skill's contract and powers
    Diff(diff::Args),
    /// Raise declared versions as far as the changes need
    Bump(bump::Args),
    /// Generate SDKs and tool lists
    Codegen(codegen::Args),
    /// Tag what changed, and push the tags
    Release(release::Args),
    /// Make an environment match the release tags
    Deploy(deploy::Args),
    /// Restore an environment's previous revision
    Rollback(rollback::Args),
    /// Show what is live, and how it differs from git
    Status(status::Args),
    /// Show an environment's audit log
    History(history::Args),
    /// Call a skill from the work tree
    Run(run::Args),
    /// Run each skill's example cases
    Test(test::Args),
    /// Run the router
    Serve(serve::Args),
    /// Serve the skills to an agent over stdio
    Mcp(mcp::Args),
    /// Manage the keys that callers present to a router
    Keys(keys::Args),
    /// Make a key for signing a published index
    Keygen(keygen::Args),
    /// Write a signed static site of the released skills
    Publish(publish::Args),
    /// Search a published index
    Search(search::Args),
    /// Install a skill from a published index
    Install(install::Args),
    /// Print shell completions
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> anyhow::Result<Status> {
        match self {
            Self::Ship(args) => ship::run(context, args),
            Self::Init(args) => init::run(context, args),
            Self::New(args) => new::run(context, args),
            Self::List(args) => list::run(context, args),
            Self::Derive(args) => derive::run(context, args),
            Self::Check(args) => check::run(context, args),
            Self::Explain(args) => explain::run(context, args),
            Self::Diff(args) => diff::run(context, args),
            Self::Bump(args) => bump::run(context, args),
            Self::Codegen(args) => codegen::run(context, args),
            Self::Release(args) => release::run(context, args),
            Self::Deploy(args) => deploy::run(context, args),
            Self::Rollback(args) => rollback::run(context, args),
            Self::Status(args) => status::run(context, args),
            Self::History(args) => history::run(context, args),
            Self::Run(args) => run::run(context, args),
            Self::Test(args) => test::run(context, args),
            Self::Serve(args) => serve::run(context, args),
            Self::Mcp(args) => mcp::run(context, args),
            Self::Keys(args) => keys::run(context, args),
            Self::Keygen(args) => keygen::run(context, args),
            Self::Publish(args) => publish::run(context, args),
            Self::Search(args) => search::run(context, args),
            Self::Install(args) => install::run(context, args),
            Self::Completions(args) => completions::run(context, args),
        }
    }
}

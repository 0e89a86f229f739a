//! From commit to router: release, deploy, roll back, and tell Slack.
//!
//! A [`Target`] names the environment. A [`Run`] analyses one state of the repository, and can then
//! release it and deploy it. Every change ends in a [`Report`].

mod bundles;
mod deploy;
mod git;
mod inspect;
mod plan;
mod register;
mod registry;
mod release;
mod report;
mod rollback;
mod run;
pub mod setup;
mod slack;
mod source;
mod target;

pub use inspect::{LiveSkill, Status, history, status, taken_out};
pub use release::NewTag;
pub use report::{Problem, Registered, Report, Skipped, short_commit};
pub use rollback::rollback;
pub use run::Run;
pub use slack::notify;
pub use target::Target;

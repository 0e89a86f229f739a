//! What a branch does to the skills of a repository, for those who review it.

mod diff;
mod github;
mod markdown;
mod policy;
mod text;

pub use diff::{Diff, SkillDiff, Status};
pub use github::{Delivery, comment};

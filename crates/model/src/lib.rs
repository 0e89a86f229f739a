//! The data that every stage shares. Nothing here does I/O.

mod capability;
pub mod config;
mod file;
mod finding;
pub mod paths;
mod release;
mod skill;
mod spec;
pub mod text;
pub mod version;

pub use capability::{Capability, host_matches, host_of};
pub use config::Config;
pub use file::{File, Role, sha256_hex};
pub use finding::{At, Finding, Place, Severity};
pub use release::{Change, RELEASE_FORMAT, Release, ReleasedSkill, Side};
pub use semver::{Version, VersionReq};
pub use skill::{Document, Field, Import, Signature, Skill, Use};
pub use spec::{Auth, Handler, Kind, Language, Parameter, Runtime, Spec, Trigger};
pub use version::Bump;

/// The key that marks a `schema.json` as written by `derive` and not by the skill's author.
pub const GENERATED_KEY: &str = "x-generated-by";
/// The folder, at the repository's root, that holds local state and ignores itself.
pub const STATE_DIR: &str = ".skillquay";
/// The most that one skill may ship, unpacked.
pub const MAX_BUNDLE_BYTES: usize = 100 << 20;
pub const MAX_BUNDLE_FILES: usize = 10_000;

/// A failure and its remedy. The command line prints the two on separate lines.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub message: String,
    pub help: String,
    /// Whether policy refused the work (exit status 1), as opposed to its being impossible (2).
    pub refused: bool,
}

impl Failure {
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into(), refused: false }
    }

    pub fn refusal(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { refused: true, ..Self::new(message, help) }
    }
}

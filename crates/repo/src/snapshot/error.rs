//! Why a file could not be read.

use skillquay_model::{Finding, Place, paths};

use super::MAX_FILE_BYTES;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReadError {
    Missing,
    /// Reached through a symlink, and outside the repository, ignored, or under `.git`.
    Outside,
    TooLarge(u64),
    Io(String),
    /// A partial clone lacks the content.
    NotFetched,
}

impl ReadError {
    /// The finding for a file of a skill, or for the link that leads to it.
    pub fn finding(&self, path: &str) -> Finding {
        let (rule, help) = match self {
            Self::Missing => ("dangling-symlink", "point the link at a file in the repository, or delete it"),
            Self::Outside => ("link-outside", "move the target into the repository and commit it"),
            Self::TooLarge(_) => {
                ("file-too-large", "keep it outside the skill, or list it under `exclude` in deploy.yaml")
            }
            Self::Io(_) => (
                "unreadable-file",
                "check its name and permissions, or list it under `exclude` in deploy.yaml",
            ),
            Self::NotFetched => ("unreadable-file", crate::git::REFETCH),
        };
        Finding::new(rule, Place::file(path), format!("cannot read `{}`: {self}", paths::file_name(path)))
            .help(help)
    }
}

impl std::fmt::Display for ReadError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Missing => out.write_str("it is missing, or a symlink to nothing"),
            Self::Outside => {
                out.write_str("it leads outside the repository, under `.git`, or to an ignored file")
            }
            Self::TooLarge(size) => {
                write!(out, "its {size} bytes are more than the limit of {} MiB", MAX_FILE_BYTES >> 20)
            }
            Self::Io(why) => out.write_str(why),
            Self::NotFetched => out.write_str("this clone lacks its content"),
        }
    }
}

impl std::error::Error for ReadError {}

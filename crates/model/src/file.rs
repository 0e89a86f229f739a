//! One file of a skill, read once.

use std::sync::Arc;

use sha2::{Digest, Sha256};

/// What a file means for a release.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Shipped, and any change to it calls for a release.
    Source,
    /// Shipped, but calls for no release: a README, a changelog, a generated `schema.json`.
    Companion,
    /// Scanned for secrets, but never shipped.
    Test,
}

#[derive(Debug, Clone)]
enum Content {
    Text(Arc<String>),
    Binary(Arc<Vec<u8>>),
}

/// Cloning a file shares its content.
#[derive(Debug, Clone)]
pub struct File {
    /// Relative to the repository. A file reached through a symlink has the link's path.
    pub path: String,
    pub role: Role,
    pub executable: bool,
    content: Content,
}

impl File {
    pub fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let content = match String::from_utf8(bytes.into()) {
            Ok(text) => Content::Text(Arc::new(text)),
            Err(error) => Content::Binary(Arc::new(error.into_bytes())),
        };
        Self { path: path.into(), role: Role::Source, executable: false, content }
    }

    /// The content exactly as stored.
    pub fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Text(text) => text.as_bytes(),
            Content::Binary(bytes) => bytes,
        }
    }

    /// The content without a byte-order mark, if it is UTF-8.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) => Some(text.strip_prefix('\u{feff}').unwrap_or(text)),
            Content::Binary(_) => None,
        }
    }

    pub fn has_bom(&self) -> bool {
        self.bytes().starts_with("\u{feff}".as_bytes())
    }

    pub fn name(&self) -> &str {
        crate::paths::file_name(&self.path)
    }

    pub fn is_shipped(&self) -> bool {
        self.role != Role::Test
    }
}

pub fn sha256_hex(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

//! One version of one skill.

use std::fmt;

use semver::Version;
use serde::{Deserialize, Serialize};
use skillquay_model::{Change, ReleasedSkill, Spec};

/// Names an entry. It prints as `weather@1.2.3`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id {
    pub name: String,
    pub version: Version,
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}@{}", self.name, self.version)
    }
}

/// Once registered, its content never changes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// `spec.name` is the name that it is registered under.
    pub spec: Spec,
    pub version: Version,
    /// SHA-256 over the skill's source.
    pub digest: String,
    /// SHA-256 of the encoded [`crate::Bundle`].
    pub bundle: String,
    /// The repository that it belongs to. The registry fills this in.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source: String,
    /// The commit that its tag points to; `None` in a preview.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// What changed since the previous release.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
}

impl Entry {
    /// An entry with no source, commit or changes.
    pub fn new(spec: Spec, version: Version, digest: String, bundle: String) -> Self {
        Self { spec, version, digest, bundle, source: String::new(), commit: None, changes: Vec::new() }
    }

    pub fn id(&self) -> Id {
        Id { name: self.spec.name.clone(), version: self.version.clone() }
    }
}

/// As much of an entry as planning a deploy needs.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Live {
    pub name: String,
    pub version: Version,
    pub digest: String,
}

impl Live {
    /// A release under each digest by which a withdrawal may know it.
    pub fn aliases(skill: &ReleasedSkill, version: &Version) -> impl Iterator<Item = Self> {
        std::iter::once(&skill.digest).chain(&skill.unversioned).map(|digest| Self {
            name: skill.spec.name.clone(),
            version: version.clone(),
            digest: digest.clone(),
        })
    }

    pub fn id(&self) -> Id {
        Id { name: self.name.clone(), version: self.version.clone() }
    }
}

impl From<&Entry> for Live {
    fn from(entry: &Entry) -> Self {
        Self { name: entry.spec.name.clone(), version: entry.version.clone(), digest: entry.digest.clone() }
    }
}

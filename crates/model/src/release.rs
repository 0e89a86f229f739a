//! What a release tag records.

use semver::Version;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::{Bump, Spec};

/// The version of the record in a tag's message.
pub const RELEASE_FORMAT: u32 = 1;

/// What a change is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Input,
    Output,
    /// Capabilities, permissions, `sensitive` and the endpoint: the skill's powers.
    Scope,
    /// The skill as a whole: added, removed, its files edited.
    Skill,
    /// `deploy.yaml` and suppressions.
    Policy,
}

/// One difference between two states of a skill.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub side: Side,
    /// Where in the value, such as `stops[].city`; empty for the whole.
    pub path: String,
    pub breaking: bool,
    /// The least bump that this change calls for.
    pub bump: Bump,
    pub message: String,
    /// A value that one schema accepts and the other refuses. It may be `null`.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub witness: Option<Value>,
}

impl Change {
    /// A change that breaks exactly if it calls for a major bump.
    pub fn new(side: Side, path: impl Into<String>, bump: Bump, message: impl Into<String>) -> Self {
        let breaking = bump == Bump::Major;
        Self { side, path: path.into(), breaking, bump, message: message.into(), witness: None }
    }
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ReleasedSkill {
    pub path: String,
    pub digest: String,
    /// Where its files declare a version, the digest that they have without it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unversioned: Option<String>,
    pub spec: Spec,
    /// Every shipped file, relative to the repository. Their content is in the tag's tree.
    pub files: Vec<String>,
    /// What changed since the unit's previous release.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
}

/// One version of a unit: a skill, a plugin or the whole repository.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Release {
    /// Empty for the whole repository.
    pub unit: String,
    pub version: Version,
    pub skills: Vec<ReleasedSkill>,
    /// The digest of what a plugin ships beside its skills: commands, agents, hooks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub components: Option<String>,
}

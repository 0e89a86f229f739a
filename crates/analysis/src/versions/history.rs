//! What a unit's tags say about its past.

use std::sync::Arc;

use anyhow::Result;
use skillquay_model::{ReleasedSkill, Version};
use skillquay_repo::{Ancestry, Tag, Tags};

use crate::Project;

/// What a version held.
pub(super) struct Content {
    pub skills: Vec<ReleasedSkill>,
    pub components: Option<String>,
}

#[derive(Default)]
pub(super) struct Past {
    /// The highest version of any tag, whoever made it and wherever it is.
    pub floor: Option<Version>,
    /// Whether the tag of `floor` lacks our marker.
    pub is_floor_foreign: bool,
    /// The newest release behind this commit, or else the state at the base.
    pub last: Option<Arc<Content>>,
    /// The version of `last`, which a base may lack.
    pub previous: Option<Version>,
    /// Whether `last` has a tag.
    pub is_tagged: bool,
    /// The stable releases that the next version must stand in the right relation to: the newest
    /// behind this commit, and the newest of all.
    pub stable: Vec<(Version, Arc<Content>)>,
}

impl Past {
    /// Takes the state at the base for a release.
    pub fn assume(&mut self, content: Content, declared: Option<Version>) {
        let content = Arc::new(content);
        self.stable.extend(
            declared
                .iter()
                .filter(|version| version.pre.is_empty())
                .map(|version| (version.clone(), content.clone())),
        );
        self.last = Some(content);
        self.previous = declared;
    }
}

pub(super) struct History(Option<Repository>);

struct Repository {
    tags: Tags,
    /// `None` in a shallow clone, where every tag has to be taken as reachable.
    ancestry: Option<Ancestry>,
}

impl History {
    pub fn of(project: &Project) -> Result<Self> {
        let Some(git) = project.snapshot.git() else { return Ok(Self(None)) };
        let Some(tip) = project.snapshot.commit_id().or_else(|| git.head()) else { return Ok(Self(None)) };
        let tags = Tags::read(git, project.config())?;
        let ancestry = (!git.is_shallow()).then(|| Ancestry::new(git, tip));
        Ok(Self(Some(Repository { tags, ancestry })))
    }

    pub fn has_tags(&self, unit: &str) -> bool {
        self.0.as_ref().is_some_and(|repository| !repository.tags.of(unit).is_empty())
    }

    pub fn past(&self, unit: &str) -> Result<Past> {
        let Some(repository) = &self.0 else { return Ok(Past::default()) };
        let tags = repository.tags.of(unit);
        let mut past = Past { floor: tags.first().map(|tag| tag.version.clone()), ..Past::default() };
        for tag @ Tag { version, .. } in tags {
            let tagged = repository.tags.open(tag)?;
            let Some(release) = tagged.release else {
                past.is_floor_foreign |= past.floor.as_ref() == Some(version);
                continue;
            };
            let content = Arc::new(Content { skills: release.skills, components: release.components });
            let is_reachable = repository.ancestry.as_ref().map_or(Ok(true), |all| all.has(tagged.commit))?;
            if is_reachable && past.last.is_none() {
                (past.last, past.previous, past.is_tagged) =
                    (Some(content.clone()), Some(version.clone()), true);
            }
            if version.pre.is_empty() && (is_reachable || past.stable.is_empty()) {
                past.stable.push((version.clone(), content));
                if is_reachable {
                    break;
                }
            }
        }
        Ok(past)
    }
}

//! Tags each unit that changed, and pushes the tags.

pub(crate) mod guard;
mod publish;

use anyhow::Result;
use rayon::prelude::*;
use semver::Version;
use serde::Serialize;
use skillquay_analysis::versions;
use skillquay_model::Failure;
use skillquay_repo::{Ancestry, Tags, tag_message, tag_name};

use self::publish::Unnamed;
use crate::Run;
use crate::run::History;

/// How often a run that loses a race for its tags plans again.
const ATTEMPTS: usize = 5;

/// It serializes as its name.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct NewTag {
    pub name: String,
    #[serde(skip)]
    pub previous: Option<Version>,
}

impl Run<'_> {
    /// Makes the tags, or in a dry run only names them. A preview has none.
    pub fn release(&mut self) -> Result<Vec<NewTag>> {
        for _ in 0..ATTEMPTS {
            let Some(history) = self.history.as_ref().filter(|history| history.behind.is_none()) else {
                return Ok(Vec::new());
            };
            let (tags, messages) = self.plan_tags();
            if self.target.dry_run {
                self.released = true;
                return Ok(tags);
            }
            let named = tags.iter().map(|tag| tag.name.clone()).zip(messages).collect();
            let objects = publish::write_objects(&history.checkout, history.commit, named)?;
            let Some(pushed) = self.push(history, &objects)? else {
                self.plan_again()?;
                continue;
            };
            publish::name(&history.checkout, &objects)?;
            if let Some(listing) = self.history.as_mut().and_then(|history| history.listing.as_mut()) {
                pushed.iter().for_each(|tag| _ = listing.unpushed.remove(&tag.name));
            }
            self.released = true;
            return Ok(tags);
        }
        Err(Failure::new("other runs kept taking the same tags", "try again when they have finished").into())
    }

    fn plan_tags(&self) -> (Vec<NewTag>, Vec<String>) {
        let due = self.units.par_iter().filter(|unit| unit.is_new && !self.is_blocked(unit));
        due.map(|unit| {
            let name = tag_name(self.project.config(), &unit.name, &unit.version);
            let tag = NewTag { name, previous: unit.previous.clone() };
            (tag, tag_message(&unit.release(&self.project)))
        })
        .unzip()
    }

    /// Pushes the new tags, and returns the older ones that went with them. `None` means a lost race.
    fn push(&self, history: &History, new: &[Unnamed]) -> Result<Option<Vec<Unnamed>>> {
        let Some(remote) = &history.checkout.remote else { return Ok(Some(Vec::new())) };
        let older = self.unpushed_releases(history)?;
        let all: Vec<_> = new.iter().chain(&older).collect();
        if all.is_empty() {
            return Ok(Some(older));
        }
        let Err(error) = publish::push(&history.checkout, remote, &all) else { return Ok(Some(older)) };
        match remote.list() {
            // The push went through, and only its reply was lost.
            Ok(now) if all.iter().all(|tag| now.tag(&tag.name) == Some(tag.id)) => Ok(Some(older)),
            Ok(now) if all.iter().any(|tag| now.tag(&tag.name).is_some()) => Ok(None),
            _ => {
                let help = "check that you may push tags; in GitHub Actions, the job needs `contents: write`";
                let message = format!("cannot push the tags to `{}`, so none was made: {error}", remote.name);
                Err(Failure::new(message, help).into())
            }
        }
    }

    /// Releases in this commit's history that the remote lacks, such as those made before it was added.
    fn unpushed_releases(&self, history: &History) -> Result<Vec<Unnamed>> {
        let History { checkout, commit, listing, .. } = history;
        let Some(listing) = listing.as_ref().filter(|listing| !listing.unpushed.is_empty()) else {
            return Ok(Vec::new());
        };
        let (tags, reachable) =
            (Tags::read(&checkout.git, self.project.config())?, Ancestry::new(&checkout.git, *commit));
        let mut found = Vec::new();
        let all = self.units.iter().flat_map(|unit| tags.of(&unit.name));
        for tag in all.filter(|tag| listing.unpushed.contains(&tag.name)) {
            let opened = tags.open(tag)?;
            if opened.release.is_some() && reachable.has(opened.commit)? {
                let id = checkout.git.with(|repo| repo.refname_to_id(&format!("refs/tags/{}", tag.name)))?;
                found.push(Unnamed { name: tag.name.clone(), id });
            }
        }
        Ok(found)
    }

    /// Takes in the tags of the run that won.
    fn plan_again(&mut self) -> Result<()> {
        if let Some(history) = &mut self.history {
            history.listing = history.checkout.sync(&self.environment.name)?;
            history.behind = guard::behind(
                &history.checkout,
                history.listing.as_ref(),
                &self.environment,
                history.commit,
            )?;
        }
        self.units = versions::plan(&self.project, None)?;
        self.findings = skillquay_check::run(&self.project, &self.units);
        Ok(())
    }
}

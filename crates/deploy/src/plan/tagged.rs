//! What the tags call for: for each skill, the newest admitted release of each major version.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use git2::Oid;
use rayon::prelude::*;
use skillquay_analysis::versions::Unit;
use skillquay_model::{ReleasedSkill, Version, version};
use skillquay_registry::Live;
use skillquay_repo::{Ancestry, Tag, Tags};

use super::{Admission, Content, Wanted, Wish};
use crate::run::History;
use crate::{Problem, Run, Skipped};

struct Search<'a> {
    run: &'a Run<'a>,
    history: &'a History,
    admission: &'a Admission<'a>,
    tags: Tags,
    reachable: Ancestry,
    /// Sorted. The tag of such an entry need not be opened.
    trusted: &'a [Live],
}

/// `trusted` holds live entries whose tags this commit is known to reach.
pub(super) fn wish(run: &Run, history: &History, admission: &Admission, trusted: &[Live]) -> Result<Wish> {
    let tags = Tags::read(&history.checkout.git, run.project.config())?;
    let reachable = Ancestry::new(&history.checkout.git, history.commit);
    let search = Search { run, history, admission, tags, reachable, trusted };
    run.units.par_iter().map(|unit| search.unit(unit)).try_reduce(Wish::default, |a, b| Ok(a.and(b)))
}

impl Search<'_> {
    fn unit(&self, unit: &Unit) -> Result<Wish> {
        let names: Vec<_> = unit.names.iter().map(String::as_str).collect();
        let members = unit.skills.iter().map(|index| &self.run.project.skills[*index]);
        let skills: HashMap<_, _> = names.iter().copied().zip(members).collect();
        let mut wish = Wish::default();
        // By major version, the skills that have no choice yet.
        let mut undecided = HashMap::new();
        // Only the newest release is named when it is left out.
        let mut is_newest = true;
        // A dry run of `ship` plans with the tag that it would have made.
        if self.run.target.dry_run && self.run.released && unit.is_new && !self.run.is_blocked(unit) {
            let names = undecided.entry(version::series(&unit.version)).or_insert_with(|| names.clone());
            let skills = unit.release(&self.run.project).skills;
            self.choose(&unit.version, self.history.commit, skills, names, true, &mut wish);
            is_newest = false;
        }
        for tag in self.tags.of(&unit.name) {
            let names = undecided.entry(version::series(&tag.version)).or_insert_with(|| names.clone());
            if names.is_empty() || (!is_newest && self.admission.refuses_version(&tag.version).is_some()) {
                continue;
            }
            names.retain(|name| {
                let kept = self.already_live(name, tag).filter(|live| {
                    // A tag that was deleted and made again may hold other content, so then it is opened.
                    tag.version != unit.version || skills[name].has_digest(&live.digest)
                });
                wish.wanted.extend(kept.map(|live| Wish::keep(live.clone())));
                is_newest &= kept.is_none();
                kept.is_none() && (is_newest || !self.admission.retired.lists(name, &tag.version))
            });
            if !names.is_empty()
                && let Some((commit, skills)) = self.open(tag, &mut wish.errors)?
            {
                self.choose(&tag.version, commit, skills, names, is_newest, &mut wish);
                is_newest = false;
            }
        }
        let is_untagged = unit.is_new && !self.run.released;
        if (is_untagged || is_newest) && !self.run.is_blocked(unit) {
            let reason =
                if is_untagged { "it is not released yet" } else { "this commit reaches no release of it" };
            let skipped = |name: &str| Skipped {
                name: name.to_owned(),
                version: unit.version.clone(),
                reason: reason.into(),
            };
            wish.skipped.extend(names.into_iter().map(skipped));
        }
        Ok(wish)
    }

    fn already_live(&self, name: &str, tag: &Tag) -> Option<&Live> {
        let found =
            self.trusted.binary_search_by_key(&(name, &tag.version), |live| (&live.name, &live.version));
        Some(&self.trusted[found.ok()?]).filter(|live| self.admission.refuses(live).is_none())
    }

    /// The tag's commit and skills, if it is a release of ours that the commit reaches and the remote has.
    fn open(&self, tag: &Tag, errors: &mut Vec<Problem>) -> Result<Option<(Oid, Vec<ReleasedSkill>)>> {
        let mut fault = |predicate: &str, help: String| {
            errors.push(Problem {
                skill: None,
                message: format!("the tag `{}` {predicate}", tag.name),
                help,
            });
            Ok(None)
        };
        let opened = match self.tags.open(tag) {
            Ok(opened) => opened,
            Err(error) => {
                return fault(&format!("cannot be read: {error:#}"), "release a higher version".into());
            }
        };
        let Some(release) = opened.release else { return Ok(None) };
        if !self.reachable.has(opened.commit)? {
            return Ok(None);
        }
        match &self.history.listing {
            Some(listing) if listing.unpushed.contains(&tag.name) => {
                fault("is not pushed, so it is not deployed", "run `skillquay release` to push it".into())
            }
            Some(listing) if listing.clashing.contains(&tag.name) => fault(
                "differs from the remote's",
                format!("run `git tag --delete {}` and try again", tag.name),
            ),
            _ => Ok(Some((opened.commit, release.skills))),
        }
    }

    /// Takes what the tag offers for `names`, and leaves there those that need an older tag.
    fn choose(
        &self,
        version: &Version,
        commit: Oid,
        skills: Vec<ReleasedSkill>,
        names: &mut Vec<&str>,
        is_newest: bool,
        wish: &mut Wish,
    ) {
        // A skill that this tag lacks is in no older tag of the same major version either.
        let asked: HashSet<_> = std::mem::take(names).into_iter().collect();
        for skill in skills {
            let Some(name) = asked.get(skill.spec.name.as_str()) else { continue };
            let live =
                Live { name: (*name).to_owned(), version: version.clone(), digest: skill.digest.clone() };
            let refusal = Live::aliases(&skill, version).find_map(|alias| self.admission.refuses(&alias));
            let Some(reason) = refusal else {
                wish.wanted.push(Wanted { live, content: Some(Box::new(Content::tagged(commit, skill))) });
                continue;
            };
            names.push(name);
            if is_newest {
                wish.skipped.push(Skipped { name: live.name, version: live.version, reason });
            }
        }
    }
}

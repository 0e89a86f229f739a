//! Restores an earlier revision as a new one, and withdraws what came after it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rayon::prelude::*;
use skillquay_model::config::{Limits, Units};
use skillquay_model::{Failure, text, version};
use skillquay_registry::{Batch, Id, Live, Record, Withdrawals};
use skillquay_repo::Tags;

use crate::git::{Checkout, withdrawals};
use crate::plan::{Step, Wish};
use crate::{Problem, Report, Target, source};

/// A record lists every skill of its batch, so few are read at a time.
const PAGE: u64 = 8;

/// Restores this repository's skills as they were at the revision `to`, by default one deploy back.
pub fn rollback(target: &Target, to: Option<u64>) -> Result<Report> {
    let registry = target.registry()?;
    let name = source::name(target, &registry)?;
    let head = registry.head()?;
    let source = head.sources.get(&name).cloned().unwrap_or_default();
    let records = || {
        let all = registry.records(head.revision, PAGE);
        all.filter(|record| record.as_ref().map_or(true, |record| record.source == name))
    };
    let help = format!("run `skillquay history --env {}` to see its revisions", target.environment.name);
    let to = match to {
        Some(to) if to > head.revision => {
            return Err(Failure::new(format!("there is no revision {to}"), help).into());
        }
        Some(to) => to,
        None => one_deploy_back(records())?.ok_or_else(|| {
            let help = "`--to 0` takes all of its skills out of use, and `retire` in deploy.yaml takes some";
            Failure::refusal("there is no earlier deploy of this repository to restore", help)
        })?,
    };
    let (restored, limits) = state_at(to, &source.live, records())?;
    let steps = Step::between(&source.live, restored.iter().cloned().map(Wish::keep).collect());
    let mut report = Report::new(target, head.revision, source.commit.clone());
    report.restored = Some(to);
    report.limits_changed = limits != source.limits;
    steps.iter().for_each(|step| step.describe(&mut report));
    if !report.has_changes() {
        return Ok(report);
    }

    let mut withdrawn = source.withdrawals.clone();
    let mut in_git = None;
    if !target.environment.preview {
        let checkout = Checkout::open(&target.root)?;
        // A git host that is down must not stop a rollback. The registry keeps the withdrawals meanwhile.
        let listing = checkout.sync(&target.environment.name);
        let known = listing.as_ref().ok().and_then(Option::as_ref);
        withdrawn.merge(&withdrawals::read(&checkout, known, &target.environment.name)?);
        report.withdrawn = withdraw(&steps, &restored, releases(target, &checkout, &steps)?, &mut withdrawn);
        in_git = Some((checkout, listing));
    }
    if target.dry_run {
        return Ok(report);
    }
    let batch = Batch {
        base_commit: source.commit.clone(),
        commit: source.commit,
        actor: source::actor(target),
        restores: Some(to),
        revive: steps.iter().filter_map(|step| Some(step.add.as_ref()?.live.id())).collect(),
        remove: steps.iter().filter_map(|step| step.remove.as_ref().map(Live::id)).collect(),
        limits,
        withdrawals: withdrawn.clone(),
        ..Batch::new(&name, head.revision)
    };
    // Planning again could undo a second deploy, which no one asked for.
    report.revision = registry.apply(batch)?.ok_or_else(|| {
        Failure::refusal(
            "the registry changed during the rollback",
            "check `skillquay history`, then try again",
        )
    })?;
    if let Some((checkout, listing)) = in_git {
        let record = |listing: Option<_>| {
            withdrawals::record(&checkout, listing.as_ref(), &target.environment.name, &withdrawn)
        };
        report.errors.extend(listing.and_then(record).err().map(|error| Problem {
            skill: None,
            message: format!("the rollback is live, but git does not record it yet: {error:#}"),
            help: "the next deploy records it; until then, a rebuilt router would not know of it".to_owned(),
        }));
    }
    Ok(report)
}

/// The revision before the deploy that is in effect. Rollbacks lead back to the deploy that they restored.
fn one_deploy_back(mut newest_first: impl Iterator<Item = Result<Record>>) -> Result<Option<u64>> {
    let mut in_effect = u64::MAX;
    while let Some(record) = newest_first.next().transpose()? {
        match record.restores {
            _ if record.revision > in_effect => {}
            Some(restored) => in_effect = restored,
            None => return Ok(newest_first.next().transpose()?.map(|before| before.revision)),
        }
    }
    Ok(None)
}

/// Undoes each record after `revision`. The entries come out sorted.
fn state_at(
    revision: u64,
    live: &[Live],
    newest_first: impl Iterator<Item = Result<Record>>,
) -> Result<(Vec<Live>, BTreeMap<String, Limits>)> {
    let mut live: BTreeSet<_> = live.iter().cloned().collect();
    let mut limits = BTreeMap::new();
    for record in newest_first {
        let record = record?;
        if record.revision <= revision {
            limits = record.limits;
            break;
        }
        record.added.iter().for_each(|added| _ = live.remove(added));
        live.extend(record.removed);
    }
    Ok((live.into_iter().collect(), limits))
}

fn changed_names(steps: &[Step]) -> BTreeSet<&str> {
    let entries = steps.iter().flat_map(|step| step.add.iter().map(|add| &add.live).chain(&step.remove));
    entries.map(|live| live.name.as_str()).collect()
}

/// Every tagged version of the skills that change, those that were never live included.
/// Its digest leaves out the declared version, so that raising that alone does not make it new content.
fn releases(target: &Target, checkout: &Checkout, steps: &[Step]) -> Result<Vec<Live>> {
    let (tags, names) = (Tags::read(&checkout.git, &target.config)?, changed_names(steps));
    let is_one_tag_each =
        target.config.units == Units::Skills && target.config.tag_pattern().contains("{name}");
    let units: Vec<String> = if is_one_tag_each {
        names.iter().map(|name| text::slug(name)).collect()
    } else {
        tags.units().map(str::to_owned).collect()
    };
    // A tag that cannot be read is never deployed either.
    let opened =
        units.par_iter().flat_map(|unit| tags.of(unit)).filter_map(|tag| tags.open(tag).ok()?.release);
    let versions = opened.flat_map_iter(|release| {
        let skills = release.skills.into_iter().filter(|skill| names.contains(skill.spec.name.as_str()));
        skills.map(move |skill| Live {
            name: skill.spec.name,
            version: release.version.clone(),
            digest: skill.unversioned.unwrap_or(skill.digest),
        })
    });
    Ok(versions.collect())
}

/// Withdraws what leaves and each release that would take the place of a restored entry, and lists them.
fn withdraw(steps: &[Step], restored: &[Live], releases: Vec<Live>, all: &mut Withdrawals) -> Vec<Id> {
    let series = |live: &Live| (live.name.clone(), version::series(&live.version));
    let leaving: Vec<_> =
        steps.iter().filter(|step| step.add.is_none()).filter_map(|step| step.remove.as_ref()).collect();
    let leaving: BTreeSet<_> = leaving.into_iter().map(series).collect();
    let removed = steps.iter().filter_map(|step| step.remove.clone());
    let candidates: BTreeMap<_, _> = removed.chain(releases).map(|live| (live.id(), live)).collect();
    let mut withdrawn = Vec::new();
    for release in candidates.values() {
        let start = restored.partition_point(|live| live.name < release.name);
        let kept: Vec<_> = restored[start..].iter().take_while(|live| live.name == release.name).collect();
        let is_later = match kept.iter().find(|live| series(live) == series(release)) {
            Some(same_major) => release.version > same_major.version,
            None => {
                leaving.contains(&series(release)) || kept.iter().all(|live| release.version > live.version)
            }
        };
        if is_later {
            // Skills that share a tag rise together, so a later version may hold the very content that is restored.
            let is_at_fault =
                kept.iter().all(|live| candidates.get(&live.id()).unwrap_or(live).digest != release.digest);
            withdrawn.extend((!all.covers(release)).then(|| release.id()));
            all.withdraw(release.id(), is_at_fault.then(|| release.digest.clone()));
        }
    }
    restored.iter().for_each(|live| all.lift(live));
    withdrawn
}

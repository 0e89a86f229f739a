//! The difference between what git calls for and what is live.

mod admission;
mod preview;
mod tagged;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use git2::Oid;
use skillquay_model::{Change, ReleasedSkill, Spec, version};
use skillquay_registry::{Head, Live, Source};

pub(crate) use self::admission::{Admission, Retired};
use crate::{Problem, Registered, Report, Run, Skipped};

/// The remedy for a tag whose version the registry holds with other content.
pub(crate) const RELEASE_AGAIN: &str =
    "a version never changes; change the skill, or declare a higher version, and release again";

/// The entries that should be live, whatever is live now.
#[derive(Default)]
pub(crate) struct Wish {
    pub wanted: Vec<Wanted>,
    pub skipped: Vec<Skipped>,
    pub errors: Vec<Problem>,
}

pub(crate) struct Wanted {
    pub live: Live,
    /// `None` for an entry that the registry is known to hold.
    pub content: Option<Box<Content>>,
}

pub(crate) struct Content {
    pub spec: Spec,
    pub changes: Vec<Change>,
    pub files: Files,
}

pub(crate) enum Files {
    /// Those of the project's skill at this index.
    Loaded(usize),
    Tagged {
        commit: Oid,
        root: String,
        paths: Vec<String>,
    },
}

/// What happens to one major version of one skill.
#[derive(Default)]
pub(crate) struct Step {
    pub add: Option<Wanted>,
    pub remove: Option<Live>,
}

impl Content {
    fn tagged(commit: Oid, skill: ReleasedSkill) -> Self {
        let files = Files::Tagged { commit, root: skill.path, paths: skill.files };
        Self { spec: skill.spec, changes: skill.changes, files }
    }
}

impl Wish {
    /// `trusted` holds live entries whose tags the run's commit is known to reach.
    pub fn of(run: &Run, admission: &Admission, trusted: &[Live]) -> Result<Self> {
        match &run.history {
            Some(history) => tagged::wish(run, history, admission, trusted),
            None => preview::wish(run, admission),
        }
    }

    pub fn keep(live: Live) -> Wanted {
        Wanted { live, content: None }
    }

    fn and(mut self, other: Self) -> Self {
        self.wanted.extend(other.wanted);
        self.skipped.extend(other.skipped);
        self.errors.extend(other.errors);
        self
    }
}

impl Step {
    /// Pairs the two lists by skill and major version, and leaves out what they share.
    pub fn between(live: &[Live], wanted: Vec<Wanted>) -> Vec<Self> {
        let key = |live: &Live| (live.name.clone(), version::series(&live.version));
        let mut steps = BTreeMap::<_, Self>::new();
        for wanted in wanted {
            let step = steps.entry(key(&wanted.live)).or_default();
            step.add = Some(wanted);
        }
        for live in live {
            steps.entry(key(live)).or_default().remove = Some(live.clone());
        }
        steps
            .into_values()
            .filter(|step| step.add.as_ref().map(|add| &add.live) != step.remove.as_ref())
            .collect()
    }

    pub fn describe(&self, report: &mut Report) {
        let Some(Wanted { live, content }) = &self.add else {
            return report.retired.extend(self.remove.as_ref().map(Live::id));
        };
        let breaking = content.iter().flat_map(|content| &content.changes).filter(|change| change.breaking);
        report.registered.push(Registered {
            name: live.name.clone(),
            version: live.version.clone(),
            replaces: self.remove.as_ref().map(|old| old.version.clone()),
            breaking: breaking.map(|change| change.message.clone()).collect(),
        });
    }
}

/// The steps from what `source` has live to what the run calls for. The rest goes into `report`.
pub(crate) fn steps(
    run: &Run,
    head: &Head,
    (name, source): (&str, &Source),
    force: bool,
    report: &mut Report,
) -> Result<Vec<Step>> {
    let admission = Admission::new(&run.environment, &source.withdrawals);
    let trusted = if force || source.commit.is_none() { &[][..] } else { &source.live };
    let Wish { mut wanted, skipped, errors } = Wish::of(run, &admission, trusted)?;
    report.skipped = skipped;
    report.errors.extend(errors);

    let owners = head.owners_other_than(name);
    wanted.retain(|Wanted { live, .. }| {
        let Some(owner) = owners.get(live.name.as_str()) else { return true };
        let help = "rename the skill, or retire it in that repository; if this one has moved, set `source`";
        report.errors.push(Problem::of(&live.name, format!("belongs to the source `{owner}`"), help));
        false
    });
    let names = |blocked_only: bool| -> HashSet<_> {
        let units = run.units.iter().filter(|unit| !blocked_only || run.is_blocked(unit));
        units.flat_map(|unit| &unit.names).map(String::as_str).collect()
    };
    let (present, blocked) = (names(false), names(true));
    report.notes.extend(admission.unknown_names(&present, &source.live));
    let chosen: HashSet<_> = wanted.iter().map(|wanted| wanted.live.name.clone()).collect();

    // A skill whose manifest cannot be read goes by its folder's name, and so seems to be gone.
    let mut findings = run.project.skills.iter().flat_map(|skill| &skill.findings);
    let has_nameless = findings.any(|finding| finding.rule == "manifest-invalid");

    let mut steps = Step::between(&source.live, wanted);
    steps.retain(|step| {
        let added = step.add.as_ref().map(|add| &add.live);
        if let Some(live) =
            step.remove.as_ref().filter(|live| added.is_some_and(|new| new.version == live.version))
        {
            let predicate = format!("{} is live with other content than its tag has", live.version);
            report.errors.push(Problem::of(&live.name, predicate, RELEASE_AGAIN));
            return false;
        }
        let Some(live) = step.remove.as_ref().filter(|live| admission.refuses(live).is_none()) else {
            return true;
        };
        let name = live.name.as_str();
        if run.environment.preview {
            return !blocked.contains(name) && (present.contains(name) || !has_nameless);
        }
        if !present.contains(name) {
            let remedy = if has_nameless { "mend its manifest, bring it back" } else { "bring it back" };
            let help = format!("{remedy}, or add `{name}` to the environment's `retire` in deploy.yaml");
            report.errors.push(Problem::of(name, "is live, but is gone from this commit", help));
            return false;
        }
        // A tag that this clone lacks is no reason to take its version out of use.
        let is_taken = added.is_some_and(|new| new.version > live.version)
            || (chosen.contains(name) && (force || live.version.build.starts_with("dev.")));
        report.skipped.extend(added.filter(|_| !is_taken).map(|lower| Skipped {
            name: lower.name.clone(),
            version: lower.version.clone(),
            reason: format!("{} is live, and is higher", live.version),
        }));
        is_taken
    });
    report.errors.dedup_by(|a, b| a.message == b.message);
    Ok(steps)
}

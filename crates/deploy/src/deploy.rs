//! Makes an environment match git, in one batch.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use skillquay_model::Failure;
use skillquay_registry::{Batch, Head, Id, Refusal, Source, Withdrawals};

use crate::git::{parse_id, withdrawals};
use crate::registry::Registry;
use crate::run::History;
use crate::{Problem, Report, Run, bundles, plan, register, short_commit, source};

/// How often a deploy that another one overtakes plans again.
const ATTEMPTS: u64 = 10;

impl Run<'_> {
    /// With `force`, the commit is deployed whatever commit is live.
    pub fn deploy(&self, force: bool) -> Result<Report> {
        if !self.target.has_revisions() {
            return register::post_all(self);
        }
        let registry = self.target.registry()?;
        let source = source::name(self.target, &registry)?;
        let mut taken = BTreeSet::new();
        for attempt in 1..=ATTEMPTS {
            match self.deploy_onto(&registry, &registry.head()?, &source, force, &taken) {
                Ok(Some(report)) => return Ok(report),
                Ok(None) => std::thread::sleep(Duration::from_millis(fastrand::u64(..50 * attempt))),
                Err(error) => match error.downcast::<Refusal>()? {
                    refusal if refusal.conflicts.is_empty() => return Err(refusal.into()),
                    refusal => taken.extend(refusal.conflicts),
                },
            }
        }
        Err(Failure::new("other deploys kept changing the registry", "try again when they have finished")
            .into())
    }

    /// A report that holds what is known before any planning.
    pub(crate) fn start_report(&self, revision: u64) -> Report {
        let commit = self.history.as_ref().map(|history| history.commit.to_string());
        Report { errors: self.problems(), notes: self.notes(), ..Report::new(self.target, revision, commit) }
    }

    /// What git records as withdrawn from the environment. A preview has nothing withdrawn.
    pub(crate) fn withdrawals(&self) -> Result<Withdrawals> {
        let Some(History { checkout, listing, .. }) = &self.history else {
            return Ok(Withdrawals::default());
        };
        withdrawals::read(checkout, listing.as_ref(), &self.environment.name)
    }

    /// Gives `None` if the registry has moved on from `head`. It holds other content for what is `taken`.
    pub(crate) fn deploy_onto(
        &self,
        registry: &Registry,
        head: &Head,
        name: &str,
        force: bool,
        taken: &BTreeSet<Id>,
    ) -> Result<Option<Report>> {
        let mut report = self.start_report(head.revision);
        let nothing = Source::default();
        let before = head.sources.get(name).unwrap_or(&nothing);
        if let Some((history, live)) = self.history.as_ref().zip(before.commit.as_ref())
            && !force
            && is_superseded(history, live)?
        {
            report.errors.clear();
            report
                .notes
                .push(format!("the newer commit {} is live, so nothing was deployed", short_commit(live)));
            return Ok(Some(report));
        }
        report.follows_deploy = head.sources.contains_key(name);
        let mut source = before.clone();
        source.withdrawals.merge(&self.withdrawals()?);
        let mut steps = plan::steps(self, head, (name, &source), force, &mut report)?;
        steps.retain(|step| step.add.as_ref().is_none_or(|add| !taken.contains(&add.live.id())));
        report.errors.extend(taken.iter().map(|Id { name, version }| {
            let predicate = format!("{version} was once registered with other content than its tag has");
            Problem::of(name, predicate, plan::RELEASE_AGAIN)
        }));
        report.limits_changed = source.limits != self.environment.limits;
        if self.target.dry_run {
            steps.iter().for_each(|step| step.describe(&mut report));
            return Ok(Some(report));
        }

        let mut batch = Batch {
            base_commit: before.commit.clone(),
            commit: report.commit.clone(),
            actor: source::actor(self.target),
            limits: self.environment.limits.clone(),
            withdrawals: source.withdrawals.clone(),
            ..Batch::new(name, head.revision)
        };
        let bundles = bundles::fill(self, steps, &mut batch, &mut report);
        // A batch with no changes still notes the commit, so that a late run for an older one does nothing.
        if report.has_changes() || before.commit != batch.commit || before.withdrawals != batch.withdrawals {
            registry.upload(bundles)?;
            let Some(revision) = registry.apply(batch)? else { return Ok(None) };
            report.revision = revision;
        }
        // This finishes a rollback that reached the registry but not git.
        if let Some(History { checkout, listing, .. }) = &self.history {
            let recorded =
                withdrawals::record(checkout, listing.as_ref(), &self.environment.name, &source.withdrawals);
            report.notes.extend(
                recorded.err().map(|error| format!("cannot record the withdrawals in git: {error:#}")),
            );
        }
        Ok(Some(report))
    }
}

/// Whether the live commit comes after the run's. It is an error if neither comes after the other.
fn is_superseded(history: &History, live: &str) -> Result<bool> {
    let History { checkout, commit, .. } = history;
    if let Some(live) = parse_id(live) {
        if let Some(remote) = checkout.remote.as_ref().filter(|_| !checkout.has_commit(live)) {
            // A commit that the remote cannot give is unrelated, which is reported below.
            let _ = remote.fetch(&format!("{live}\n"));
        }
        if checkout.contains(*commit, live) {
            return Ok(false);
        }
        if checkout.contains(live, *commit) {
            return Ok(true);
        }
    }
    let message = format!(
        "the commit {} is unrelated to the live one, {}",
        short_commit(&commit.to_string()),
        short_commit(live)
    );
    Err(Failure::refusal(message, "if the history was rewritten on purpose, pass `--force`").into())
}

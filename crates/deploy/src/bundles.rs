//! Turns the steps of a plan into entries and their bundles.

use anyhow::{Context, Result};
use git2::Oid;
use rayon::prelude::*;
use skillquay_analysis::Project;
use skillquay_model::sha256_hex;
use skillquay_registry::{Batch, Bundle, Entry};
use skillquay_repo::Snapshot;

use crate::plan::{Content, Files, Step, Wanted};
use crate::{Problem, Report, Run};

/// An encoded bundle after its id.
type Encoded = (String, Vec<u8>);

/// Puts each step into the batch and the report, and returns the bundles that the batch names.
/// A step whose bundle cannot be made becomes an error, and what it would replace stays live.
pub(crate) fn fill(run: &Run, steps: Vec<Step>, batch: &mut Batch, report: &mut Report) -> Vec<Encoded> {
    let encode_step = |step: &Step| Some(encode(run, &step.add.as_ref()?.content.as_ref()?.files));
    let encoded: Vec<_> = steps.par_iter().map(encode_step).collect();
    let mut bundles = Vec::with_capacity(encoded.len());
    for (step, encoded) in steps.into_iter().zip(encoded) {
        let bundle = match (encoded.transpose(), &step.add) {
            (Err(error), Some(Wanted { live, .. })) => {
                let predicate = format!("{} cannot be bundled: {error:#}", live.version);
                report.errors.push(Problem::of(&live.name, predicate, "mend the skill and ship it again"));
                continue;
            }
            (bundle, _) => bundle.ok().flatten(),
        };
        step.describe(report);
        batch.remove.extend(step.remove.map(|live| live.id()));
        if let Some((Wanted { live, content: Some(content) }, bundle)) = step.add.zip(bundle) {
            let Content { spec, changes, files } = *content;
            let commit = commit_of(&files).map(|commit| commit.to_string());
            batch.register.push(Entry {
                commit,
                changes,
                ..Entry::new(spec, live.version, live.digest, bundle.0.clone())
            });
            bundles.push(bundle);
        }
    }
    bundles
}

fn commit_of(files: &Files) -> Option<Oid> {
    match files {
        Files::Loaded(_) => None,
        Files::Tagged { commit, .. } => Some(*commit),
    }
}

fn encode(run: &Run, files: &Files) -> Result<Encoded> {
    let Project { skills, snapshot, .. } = &run.project;
    let bundle = match files {
        Files::Loaded(index) => Bundle::of_skill(&skills[*index]),
        Files::Tagged { commit, root, paths } => {
            // The run has read most of what was tagged on its own commit.
            let index = skills.binary_search_by(|skill| skill.path.cmp(root)).ok();
            let skill = index.filter(|_| snapshot.commit_id() == Some(*commit)).map(|index| &skills[index]);
            let files = match paths.iter().map(|path| skill?.file(path).cloned()).collect() {
                Some(in_memory) => in_memory,
                None => Snapshot::read_at(snapshot.git().context("it is not in git")?, *commit, paths)?,
            };
            Bundle { root: root.clone(), files }
        }
    };
    let bytes = bundle.encode()?;
    Ok((sha256_hex(&bytes), bytes))
}

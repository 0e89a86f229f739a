//! Turns the steps of a plan into entries and their bundles.

use std::collections::HashMap;

use anyhow::{Context, Result};
use git2::Oid;
use rayon::prelude::*;
use skillquay_analysis::Project;
use skillquay_model::sha256_hex;
use skillquay_registry::{Batch, Bundle, Entry};
use skillquay_repo::{Git, Snapshot};

use crate::plan::{Content, Files, Step, Wanted};
use crate::run::History;
use crate::{Problem, Report, Run};

/// For more skills than this, listing a commit's whole tree once is cheaper than looking up each file.
const FEW_SKILLS: usize = 32;

/// An encoded bundle after its id.
type Encoded = (String, Vec<u8>);

/// Puts each step into the batch and the report, and returns the bundles that the batch names.
/// A step whose bundle cannot be made becomes an error, and what it would replace stays live.
pub(crate) fn fill(run: &Run, steps: Vec<Step>, batch: &mut Batch, report: &mut Report) -> Vec<Encoded> {
    let mut encoded = encode_all(run, &steps);
    let mut bundles = Vec::with_capacity(encoded.len());
    for (index, step) in steps.into_iter().enumerate() {
        let bundle = match (encoded.remove(&index).transpose(), &step.add) {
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

/// By the index of the step.
fn encode_all(run: &Run, steps: &[Step]) -> HashMap<usize, Result<Encoded>> {
    let mut by_commit = HashMap::<_, Vec<_>>::new();
    for (index, step) in steps.iter().enumerate() {
        if let Some(content) = step.add.as_ref().and_then(|add| add.content.as_ref()) {
            by_commit.entry(commit_of(&content.files)).or_default().push((index, &content.files));
        }
    }
    let of_commit = |(commit, skills): (Option<Oid>, Vec<(usize, &Files)>)| -> Vec<_> {
        let tree = Tree::open(run, commit, skills.len());
        let encode = |files| {
            let bytes = tree.bundle(run, files)?.encode()?;
            Ok((sha256_hex(&bytes), bytes))
        };
        skills.into_par_iter().map(|(index, files)| (index, encode(files))).collect()
    };
    by_commit.into_par_iter().flat_map_iter(of_commit).collect()
}

/// Where the files of the tags on one commit are read.
enum Tree<'a> {
    /// The run has read this commit already.
    Loaded,
    Listed(Box<Snapshot>),
    Unlisted(&'a Git, Oid),
}

impl<'a> Tree<'a> {
    fn open(run: &'a Run, commit: Option<Oid>, skills: usize) -> Self {
        match run.history.as_ref().zip(commit).filter(|(history, commit)| history.commit != *commit) {
            None => Self::Loaded,
            Some((History { checkout, .. }, commit)) => {
                let listed =
                    (skills > FEW_SKILLS).then(|| Snapshot::commit(&checkout.git, commit).ok()).flatten();
                listed.map_or(Self::Unlisted(&checkout.git, commit), |snapshot| {
                    Self::Listed(Box::new(snapshot))
                })
            }
        }
    }

    fn bundle(&self, run: &Run, files: &Files) -> Result<Bundle> {
        let Project { skills, snapshot, .. } = &run.project;
        let (root, paths) = match files {
            Files::Loaded(index) => return Ok(Bundle::of_skill(&skills[*index])),
            Files::Tagged { root, paths, .. } => (root, paths),
        };
        let read = |snapshot: &Snapshot, path: &str| {
            snapshot.read(path).with_context(|| format!("cannot read `{path}`"))
        };
        let files = match self {
            Self::Loaded => {
                let skill =
                    skills.binary_search_by(|skill| skill.path.cmp(root)).ok().map(|index| &skills[index]);
                let in_memory = |path: &str| skill?.file(path).cloned();
                paths.iter().map(|path| in_memory(path).map_or_else(|| read(snapshot, path), Ok)).collect()
            }
            Self::Listed(snapshot) => paths.iter().map(|path| read(snapshot, path)).collect(),
            Self::Unlisted(git, commit) => Snapshot::read_at(git, *commit, paths),
        };
        Ok(Bundle { root: root.clone(), files: files? })
    }
}

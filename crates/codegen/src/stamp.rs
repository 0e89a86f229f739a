//! Tells which skills' modules a run would leave as they are, without rendering them.
//!
//! A stamp has a line for what all modules depend on, one for the size and time of the files that
//! were written, and one for each skill. A stamp that is lost or unreadable only costs a full run.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillquay_model::{sha256_hex, version};

use crate::render::{module_path, package_paths};
use crate::targets::Target;
use crate::{Api, Language};

/// What the last run leaves known about a skill.
#[derive(Clone, Default)]
pub struct Known {
    /// Whether its modules on disk are right, and so need no rendering.
    pub is_current: bool,
    /// A hash of what the packages' own templates were told of it.
    pub listing: Option<u64>,
}

pub struct Stamp<'a> {
    file: PathBuf,
    targets: &'a [Target],
    shared: String,
    skills: Vec<String>,
}

impl<'a> Stamp<'a> {
    pub fn of(root: &Path, targets: &'a [Target], apis: &[Api]) -> Option<Self> {
        let hash = |api: &Api| {
            serde_json::to_vec(&(api.spec, version::series(api.version))).map(|it| sha256_hex(&it))
        };
        let skills = apis.par_iter().map(hash).collect::<Result<_, _>>().ok()?;
        let templates =
            targets.iter().flat_map(|target| files_in(&root.join("templates").join(target.language.name())));
        // The program stands for the built-in templates and all the rest of the generator.
        let sources = states(templates.chain([std::env::current_exe().ok()?]).collect());
        // The names in one skill's module avoid those of every other skill.
        let names: Vec<_> = apis.iter().map(|api| &api.spec.name).collect();
        let shared = sha256_hex(format!("{sources}{targets:?}{names:?}").as_bytes());
        let file = skillquay_repo::state_dir(root).ok()?.join("codegen.stamp");
        Some(Self { file, targets, shared, skills })
    }

    /// An entry for each skill. There is no answer if more than skills has changed.
    pub fn load(&self) -> Option<Vec<Known>> {
        self.file.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        let saved = fs::read_to_string(&self.file).ok()?;
        let mut lines = saved.lines();
        let is_intact = lines.next()? == self.shared && lines.next()? == self.outputs();
        let known = |skill: &String| {
            let (hash, listing) = lines.next()?.split_once(' ')?;
            Some(Known { is_current: hash == skill, listing: listing.parse().ok() })
        };
        is_intact.then(|| self.skills.iter().map(known).collect())?
    }

    pub fn save(&self, known: &[Known]) {
        let mut text = format!("{}\n{}\n", self.shared, self.outputs());
        for (hash, known) in self.skills.iter().zip(known) {
            text += &format!("{hash} {}\n", known.listing.unwrap_or_default());
        }
        // Removing it first keeps the write from following a symlink.
        let _ = fs::remove_file(&self.file);
        let _ = fs::File::create_new(&self.file).and_then(|mut file| file.write_all(text.as_bytes()));
    }

    fn outputs(&self) -> String {
        let files = self.targets.iter().flat_map(|target| match target.language {
            Language::Sdk(sdk) => {
                let modules = module_path(sdk, target).parent().map(files_in).unwrap_or_default();
                package_paths(sdk, target).chain(modules).collect()
            }
            _ => vec![target.out.clone()],
        });
        sha256_hex(states(files.collect()).as_bytes())
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// The path, size and time of each file, in the order given.
fn states(files: Vec<PathBuf>) -> String {
    let state = |file: PathBuf| {
        let metadata = file.metadata().ok();
        format!(
            "{} {:?}\n",
            file.display(),
            metadata.map(|metadata| (metadata.len(), metadata.modified().ok()))
        )
    };
    files.into_par_iter().map(state).collect()
}

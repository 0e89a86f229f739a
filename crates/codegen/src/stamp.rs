//! Tells that a run would change nothing, without rendering a file.
//!
//! A stamp is a hash of all that a run reads, and of the size and time of each file that it wrote.
//! One that is lost or unreadable only costs a full run.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use skillquay_model::{sha256_hex, version};

use crate::render::{module_path, package_paths};
use crate::targets::Target;
use crate::{Api, Language};

pub struct Stamp<'a> {
    file: PathBuf,
    targets: &'a [Target],
    inputs: String,
}

impl<'a> Stamp<'a> {
    pub fn of(root: &Path, targets: &'a [Target], apis: &[Api]) -> Option<Self> {
        let hash = |api: &Api| {
            serde_json::to_vec(&(api.spec, version::series(api.version))).map(|it| sha256_hex(&it))
        };
        let skills: String = apis.par_iter().map(hash).collect::<Result<_, _>>().ok()?;
        let templates =
            targets.iter().flat_map(|target| files_in(&root.join("templates").join(target.language.name())));
        // The program stands for the built-in templates and all the rest of the generator.
        let sources = states(templates.chain([std::env::current_exe().ok()?]).collect());
        let file = skillquay_repo::state_dir(root).ok()?.join("codegen.stamp");
        Some(Self { file, targets, inputs: sha256_hex(format!("{skills}{sources}{targets:?}").as_bytes()) })
    }

    pub fn is_current(&self) -> bool {
        let is_plain = self.file.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
        let saved = is_plain.then(|| fs::read_to_string(&self.file).ok()).flatten();
        saved.is_some_and(|saved| saved.strip_prefix(&self.inputs).is_some_and(|rest| rest == self.outputs()))
    }

    pub fn save(&self) {
        // Removing it first keeps the write from following a symlink.
        let _ = fs::remove_file(&self.file);
        let text = [self.inputs.as_str(), &self.outputs()].concat();
        let _ = fs::File::create_new(&self.file)
            .and_then(|mut file| std::io::Write::write_all(&mut file, text.as_bytes()));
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

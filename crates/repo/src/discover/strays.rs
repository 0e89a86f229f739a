//! The findings for files that look as if they were meant to be skills, and are none.

use skillquay_model::{Finding, Place, paths};

use super::{Candidate, Discovery, HANDLER_FUNCTION, Marker, Search};
use crate::snapshot::{Entry, EntryKind};
use crate::{ReadError, data, manifest};

impl Candidate {
    /// The finding for a folder that holds only a handler, where that turns out to lack `execute`.
    pub fn ignored_handler(&self) -> Option<Finding> {
        let (_, path) = self.markers.iter().find(|(marker, _)| marker.is_named_as_handler())?;
        let message = format!("this exports no function `{HANDLER_FUNCTION}`, so its folder is no skill");
        let help = "define it; or name another in a `skill.yaml`, with `entrypoint: FILE:FUNCTION`";
        Some(ignored(path, &message).help(help))
    }
}

impl Search<'_> {
    /// The finding for an entry outside every skill that looks as if it was meant to be one.
    pub(super) fn stray(&self, entry: &Entry, discovery: &Discovery) -> Option<Finding> {
        let path = entry.path.as_str();
        let name = paths::file_name(path);
        let folder = paths::parent(path);
        let is_home = folder == "skills" || self.snapshot.config.skills.iter().any(|home| home == folder);
        let finding = match &entry.kind {
            EntryKind::Unlistable(why) => ReadError::Io(why.clone()).finding(path),
            _ if is_home && Marker::of(name).is_some_and(Marker::is_named_as_handler) => {
                let help = format!("move it to `{}`", paths::join(folder, &format!("NAME/{name}")));
                ignored(path, "this handler is not in a folder of its own, so it is no skill").help(help)
            }
            _ if Marker::of(name).is_some() => return None,
            EntryKind::Symlink(_) if self.is_among_skills(path) => {
                self.snapshot.resolve(path).err()?.finding(path)
            }
            _ if is_home || name.contains(".skill.") => self.is_manifest(path).then(|| misplaced(path))?,
            _ => return None,
        };
        discovery.above(path).all(|owner| owner.path.is_empty()).then_some(finding)
    }

    fn is_manifest(&self, path: &str) -> bool {
        let is_data = matches!(paths::extension(path), "yaml" | "yml" | "json");
        let is_other = matches!(paths::file_name(path), "package.json" | "plugin.json" | "marketplace.json");
        let value =
            (is_data && !is_other).then(|| data::parse(&self.snapshot.read(path).ok()?).ok()).flatten();
        value.is_some_and(|value| {
            manifest::declares_name(&value)
                && (manifest::declares_contract(&value) || value.get("description").is_some())
        })
    }
}

fn ignored(path: &str, message: &str) -> Finding {
    Finding::new("handler-ignored", Place::file(path), message)
}

pub(super) fn misplaced(path: &str) -> Finding {
    let name = if Marker::of(paths::file_name(path)).is_some() {
        paths::file_name(path).to_owned()
    } else {
        format!("skill.{}", paths::extension(path))
    };
    Finding::new("manifest-misplaced", Place::file(path), "this manifest is not in a folder of its own")
        .help(format!("move it to `{}`", paths::join(paths::parent(path), &format!("NAME/{name}"))))
}

pub(super) fn sample(path: &str) -> Finding {
    Finding::new(
        "manifest-unused-field",
        Place::file(path),
        "with no front matter, this is taken for a file of the skill around it",
    )
    .help("give it a `name` and a `description` if it is a skill of its own")
}

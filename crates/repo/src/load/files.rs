//! Which files a skill owns, and what each means for a release.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use rustc_hash::FxHashSet;
use skillquay_model::{File, Finding, Place, Role, Skill, paths};

use crate::discover::CONTENT_FOLDERS;
use crate::snapshot::{Entry, EntryKind};
use crate::{Candidate, Discovery, Snapshot, markdown};

/// Symlinked folders can multiply files without end, so what they add is capped.
const MAX_LINKED_ENTRIES: usize = 10_000;

pub(super) fn gather(snapshot: &Snapshot, discovery: &Discovery, candidate: &Candidate, skill: &mut Skill) {
    let mut gatherer = Gatherer { snapshot, candidate, skill, linked: 0 };
    let is_own = |entry: &&Entry| {
        discovery.above(&entry.path).next().is_some_and(|owner| owner.path == candidate.path)
    };
    if candidate.path.is_empty() && discovery.candidates.len() > 1 {
        gatherer.add_linked(is_own);
    } else {
        for entry in snapshot.entries_in(&candidate.path).iter().filter(is_own) {
            gatherer.add(entry, &entry.path, &mut Vec::new());
        }
    }
    skill.files.sort_by(|a, b| a.path.cmp(&b.path));
}

struct Gatherer<'a> {
    snapshot: &'a Snapshot,
    candidate: &'a Candidate,
    skill: &'a mut Skill,
    linked: usize,
}

impl Gatherer<'_> {
    /// Adds an entry as the file `path`. `entered` holds the symlinked folders that led here.
    fn add(&mut self, entry: &Entry, path: &str, entered: &mut Vec<String>) {
        if let EntryKind::Symlink(_) = entry.kind
            && let Ok(target) = self.snapshot.resolve(&entry.path)
            && self.snapshot.entry(&target).is_none()
        {
            return self.add_folder(target, entry, path, entered);
        }
        let read = self.candidate.read.iter().find(|file| file.path == path).cloned();
        match read.map_or_else(|| self.snapshot.read_entry(entry, path), Ok) {
            Ok(file) => self.skill.files.push(file),
            Err(error) => self.skill.findings.push(error.finding(path)),
        }
    }

    fn add_folder(&mut self, target: String, link: &Entry, path: &str, entered: &mut Vec<String>) {
        if entered.contains(&target) || paths::within(&target, &link.path).is_some() {
            let finding = Finding::new(
                "dangling-symlink",
                Place::file(path),
                "this link leads back to a folder that holds it",
            );
            return self
                .skill
                .findings
                .push(finding.help("point it at the files that the skill needs, or delete it"));
        }
        entered.push(target.clone());
        for entry in self.snapshot.entries_in(&target) {
            self.linked += 1;
            if self.linked == MAX_LINKED_ENTRIES + 1 {
                let message =
                    format!("symlinked folders add more than {MAX_LINKED_ENTRIES} files to this skill");
                self.skill.findings.push(
                    Finding::new("file-too-large", Place::file(path), message)
                        .help("link only what the skill needs"),
                );
            }
            if self.linked > MAX_LINKED_ENTRIES {
                break;
            }
            self.add(
                entry,
                &paths::join(path, paths::within(&target, &entry.path).unwrap_or_default()),
                entered,
            );
        }
        entered.pop();
    }

    /// A skill at the root, beside others, owns its manifests and what its Markdown links to.
    fn add_linked(&mut self, is_own: impl Fn(&&Entry) -> bool) {
        let snapshot = self.snapshot;
        let mut pending: Vec<String> = self.candidate.markers.iter().map(|(_, path)| path.clone()).collect();
        let mut seen = FxHashSet::default();
        while let Some(target) = pending.pop() {
            for entry in
                snapshot.entry(&target).into_iter().chain(snapshot.entries_in(&target)).filter(&is_own)
            {
                if !seen.insert(&entry.path) {
                    continue;
                }
                self.add(entry, &entry.path, &mut Vec::new());
                let page = self
                    .skill
                    .files
                    .last()
                    .filter(|file| file.path == entry.path && paths::extension(&file.path) == "md");
                let links = page.and_then(File::text).map(markdown::links).unwrap_or_default();
                let targets =
                    links.iter().filter_map(|(link, _)| paths::resolve(paths::parent(&entry.path), link));
                pending.extend(targets.filter(|target| !target.is_empty()));
            }
        }
    }
}

/// A file that the instructions name, or the handler itself, is source whatever it is called.
pub(super) fn assign_roles(skill: &mut Skill) {
    let handler = skill.spec.handler.as_ref().map(|handler| handler.file.as_str());
    let unreleased = |(index, file): (usize, &File)| {
        let relative = paths::within(&skill.path, &file.path).filter(|relative| handler != Some(relative))?;
        let role = role_by_name(&relative.to_ascii_lowercase());
        (file.role == Role::Source && role != Role::Source).then(|| (relative.to_owned(), (index, role)))
    };
    let (names, mut roles): (Vec<_>, Vec<_>) = skill.files.iter().enumerate().filter_map(unreleased).unzip();
    let page = skill.instructions.as_ref().and_then(|document| skill.file(&document.file)?.text());
    if let Some(page) = page.filter(|_| !names.is_empty())
        && let Ok(search) = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(&names)
    {
        search.find_overlapping_iter(page).for_each(|named| roles[named.pattern()].1 = Role::Source);
    }
    roles.into_iter().for_each(|(index, role)| skill.files[index].role = role);
}

fn role_by_name(relative: &str) -> Role {
    let name = paths::file_name(relative);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_prose = matches!(paths::extension(name), "" | "md" | "rst" | "txt");
    if name == relative && is_prose && ["readme", "changelog"].iter().any(|start| stem.starts_with(start)) {
        return Role::Companion;
    }
    let is_test_folder = |folder: &str| matches!(folder, "tests" | "test" | "__tests__");
    let mut folders = paths::parent(relative).split('/');
    let is_test = match folders.clone().next() {
        Some("scripts") => folders.any(is_test_folder),
        Some(top) if CONTENT_FOLDERS.contains(&top) => false,
        _ => {
            let is_python_test = name.ends_with(".py")
                && (stem.starts_with("test_") || stem.ends_with("_test") || stem == "conftest");
            let is_script =
                matches!(paths::extension(name), "ts" | "tsx" | "mts" | "js" | "jsx" | "mjs" | "cjs");
            is_python_test
                || (is_script && (stem.ends_with(".test") || stem.ends_with(".spec")))
                || folders.any(is_test_folder)
        }
    };
    if is_test { Role::Test } else { Role::Source }
}

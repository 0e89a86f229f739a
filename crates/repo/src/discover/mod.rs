//! Finds the folders that hold a skill, mostly from file names alone.

mod marker;
mod strays;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use skillquay_model::{File, Finding, paths};

pub(crate) use self::marker::{CONTENT_FOLDERS, HANDLER_FUNCTION, Marker};
use self::strays::{misplaced, sample};
use crate::snapshot::{Entry, EntryKind, below};
use crate::{Snapshot, data, manifest, markdown};

/// A folder that holds a skill, unless it has only a handler and that turns out to lack `execute`.
#[derive(Debug, Clone, Default)]
pub struct Candidate {
    pub path: String,
    /// The paths of its manifests and handlers, in order of precedence.
    pub(crate) markers: Vec<(Marker, String)>,
    /// The files that discovery had to read, so that loading need not read them again.
    pub(crate) read: Vec<File>,
}

pub struct Discovery {
    /// Sorted by path.
    pub candidates: Vec<Candidate>,
    /// About files that belong to no skill.
    pub findings: Vec<Finding>,
}

impl Discovery {
    pub fn at(&self, folder: &str) -> Option<&Candidate> {
        let index = self.candidates.binary_search_by(|candidate| candidate.path.as_str().cmp(folder)).ok()?;
        Some(&self.candidates[index])
    }

    /// The candidates whose folders hold `path`, nearest first.
    pub fn above<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Candidate> {
        paths::ancestors(path).filter_map(|folder| self.at(folder))
    }
}

/// `defines_execute` parses a handler. It is asked only where other skills could lie below the handler.
pub fn discover(snapshot: &Snapshot, defines_execute: &(dyn Fn(&File) -> bool + Sync)) -> Discovery {
    let search = Search::new(snapshot);
    let mut folders: BTreeMap<&str, Vec<(Marker, String)>> = BTreeMap::new();
    for entry in search.entries() {
        if let Some(marker) = Marker::of(paths::file_name(&entry.path)) {
            folders.entry(paths::parent(&entry.path)).or_default().push((marker, entry.path.clone()));
        }
    }
    let mut findings = Vec::new();
    let mut targets = FxHashSet::default();
    let mut found = Vec::new();
    for (folder, mut markers) in folders {
        markers.sort();
        if search.is_second_path(&markers, &mut targets, &mut findings) {
            continue;
        }
        found.push(Candidate { path: folder.to_owned(), markers, read: Vec::new() });
    }

    let paths: Vec<String> = found.iter().map(|candidate| candidate.path.clone()).collect();
    let claims: Vec<_> =
        found.par_iter_mut().map(|candidate| search.claim(candidate, &paths, defines_execute)).collect();
    let mut discovery = Discovery { candidates: Vec::new(), findings };
    for (candidate, claim) in found.into_iter().zip(claims) {
        let is_nested = !matches!(claim, Claim::Certain)
            && discovery.above(&candidate.path).any(|outer| !outer.path.is_empty());
        match claim {
            Claim::None if is_nested || !search.is_among_skills(&candidate.path) => {}
            Claim::None => discovery.findings.extend(candidate.ignored_handler()),
            Claim::UnlessNested if is_nested => {}
            Claim::Sample if is_nested => discovery.findings.push(sample(&candidate.markers[0].1)),
            Claim::Certain if candidate.path == "skills" => {
                discovery.findings.push(misplaced(&candidate.markers[0].1))
            }
            Claim::Certain | Claim::UnlessNested | Claim::Sample => discovery.candidates.push(candidate),
        }
    }
    let strays: Vec<_> = search.entries().filter_map(|entry| search.stray(entry, &discovery)).collect();
    discovery.findings.extend(strays);
    discovery
}

enum Claim {
    None,
    Certain,
    /// A skill, unless it is part of another.
    UnlessNested,
    /// The same, for a `SKILL.md` with no front matter among what could be another skill's assets.
    Sample,
}

struct Search<'a> {
    snapshot: &'a Snapshot,
    /// The folders to search, none inside another.
    roots: Vec<String>,
}

impl<'a> Search<'a> {
    fn new(snapshot: &'a Snapshot) -> Self {
        let mut roots = snapshot.config.skills.clone();
        if roots.is_empty() {
            roots.push(String::new());
        } else {
            let is_searched = |link: &&str| roots.iter().any(|root| paths::within(root, link).is_some());
            let linked: Vec<_> = snapshot
                .symlinks()
                .filter(is_searched)
                .filter_map(|link| snapshot.resolve(link).ok())
                .collect();
            roots.extend(linked);
            roots.sort();
            roots.dedup();
        }
        let all = roots.clone();
        roots.retain(|root| {
            !paths::ancestors(root)
                .any(|outer| all.binary_search_by(|other| other.as_str().cmp(outer)).is_ok())
        });
        Self { snapshot, roots }
    }

    fn entries(&self) -> impl Iterator<Item = &'a Entry> {
        self.roots.iter().flat_map(|root| self.snapshot.entries_in(root))
    }

    /// Whether `path` lies inside a folder that is meant for skills and nothing else.
    fn is_among_skills(&self, path: &str) -> bool {
        let homes = self.snapshot.config.skills.iter().map(String::as_str).chain(["skills"]);
        let is_shared =
            self.snapshot.config.shared.iter().any(|folder| paths::within(folder, path).is_some());
        !is_shared
            && homes.into_iter().any(|home| paths::within(home, path).is_some_and(|rest| !rest.is_empty()))
    }

    /// Whether the folder's markers are all symlinks, to a skill that is found elsewhere or to nothing.
    fn is_second_path(
        &self,
        markers: &[(Marker, String)],
        targets: &mut FxHashSet<String>,
        findings: &mut Vec<Finding>,
    ) -> bool {
        let is_link = |path: &str| {
            self.snapshot.entry(path).is_some_and(|entry| matches!(entry.kind, EntryKind::Symlink(_)))
        };
        if !markers.iter().all(|(_, path)| is_link(path)) {
            return false;
        }
        let (marker, link) = &markers[0];
        match self.snapshot.resolve(link) {
            Ok(target) => {
                let is_manifest = Marker::of(paths::file_name(&target)).is_some_and(Marker::is_manifest);
                let is_searched = self.roots.iter().any(|root| paths::within(root, &target).is_some());
                (is_manifest && is_searched) || !targets.insert(target)
            }
            Err(error) => {
                findings.extend(marker.is_manifest().then(|| error.finding(link)));
                true
            }
        }
    }

    fn claim(
        &self,
        candidate: &mut Candidate,
        all: &[String],
        defines_execute: &(dyn Fn(&File) -> bool + Sync),
    ) -> Claim {
        let markers = &candidate.markers;
        if let [(Marker::Instructions, path)] = &markers[..]
            && candidate.path.split('/').any(|folder| CONTENT_FOLDERS.contains(&folder))
            && let Ok(file) = self.snapshot.read(path)
        {
            let is_bare = file.text().is_some_and(|text| markdown::front_matter(text).is_none());
            candidate.read.push(file);
            return if is_bare { Claim::Sample } else { Claim::Certain };
        }
        if markers.iter().any(|(marker, _)| marker.is_manifest())
            && !matches!(markers[..], [(Marker::Json, _)])
        {
            return Claim::Certain;
        }
        let among_skills = self.is_among_skills(&candidate.path);
        for (marker, path) in markers {
            if matches!(marker, Marker::Handler { .. }) && !among_skills {
                break;
            }
            // What cannot be read is claimed, so that loading reports it.
            let Ok(file) = self.snapshot.read(path) else {
                if *marker == Marker::Json {
                    return Claim::Certain;
                }
                return if among_skills { Claim::UnlessNested } else { Claim::None };
            };
            candidate.read.push(file.clone());
            match marker {
                // Alexa uses the same file name.
                Marker::Json if mentions(&file, "\"publishingInformation\"") => return Claim::None,
                Marker::Json => return Claim::Certain,
                Marker::Schema => match data::parse(&file) {
                    Ok(value) if manifest::declares_contract(&value) && manifest::declares_name(&value) => {
                        return Claim::Certain;
                    }
                    Ok(value) if !manifest::declares_contract(&value) => {}
                    _ if among_skills => return Claim::UnlessNested,
                    _ => {}
                },
                _ => {
                    let is_leaf = below(all, &candidate.path, String::as_str).is_empty();
                    if (mentions(&file, HANDLER_FUNCTION) || file.text().is_none())
                        && (is_leaf || defines_execute(&file))
                    {
                        return Claim::UnlessNested;
                    }
                }
            }
        }
        Claim::None
    }
}

pub(crate) fn mentions(file: &File, word: &str) -> bool {
    memchr::memmem::find(file.bytes(), word.as_bytes()).is_some()
}

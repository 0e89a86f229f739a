use skillquay_model::{Place, Skill, paths};
use skillquay_repo::{Snapshot, markdown};

use crate::rule::Findings;

rule! {
    /// Finds a relative link in `SKILL.md` whose target does not exist, or exists only in another letter
    /// case.
    ///
    /// ## Why it matters
    /// The agent is told to read a file that it cannot open. A link in the wrong case works on macOS and
    /// fails on Linux.
    ///
    /// ## Example
    /// `[forms](FORMS.md)`, where the file is `forms.md`: write the name as it is on disk.
    "broken-link", Warning, Waiver::Comment, Check::Surroundings(check)
}

fn check(skill: &Skill, snapshot: &Snapshot, findings: &mut Findings) {
    let Some(document) = &skill.instructions else { return };
    let Some(body) = skill.file(&document.file).and_then(|file| file.text()?.get(document.body..)) else {
        return;
    };
    for (target, range) in markdown::links(body) {
        let path = paths::resolve(&skill.path, &target);
        let exists = |path: &str| path.is_empty() || skill.file(path).is_some() || snapshot.exists(path);
        // Where `SKILL.md` is a symlink, its author wrote the links from the folder of the real file.
        let from_real_file = || snapshot.exists(&format!("{}/../{target}", document.file));
        if is_illustration(&target) || path.as_deref().is_some_and(exists) || from_real_file() {
            continue;
        }
        let place = Place::bytes(&document.file, document.body + range.start..document.body + range.end);
        match path.and_then(|path| in_other_case(snapshot, &path)) {
            Some(real) => findings
                .add(place, format!("the link to `{target}` differs in letter case from `{real}`"))
                .help("write the name as it is on disk"),
            None => findings
                .add(place, format!("the link to `{target}` leads nowhere"))
                .help("add the file, or mend the link; it is followed from the folder of `SKILL.md`"),
        };
    }
}

/// Whether the link only shows the model what to write: `[title](url)`, `[spec]({name}.md)`.
fn is_illustration(target: &str) -> bool {
    let is_bare_word =
        !target.contains(['.', '/']) && !target.starts_with("LICEN") && !target.starts_with("README");
    is_bare_word
        || target.contains(['{', '<', '$', '*', '…'])
        || target.contains("...")
        || target.contains("path/to")
}

/// The file or folder that `path` would name on a disk that ignores case.
fn in_other_case<'a>(snapshot: &'a Snapshot, path: &str) -> Option<&'a str> {
    let folder = paths::ancestors(path).find(|folder| snapshot.exists(folder))?;
    snapshot.paths_in(folder).take(MOST_CANDIDATES).find_map(|candidate| {
        let (start, rest) = candidate.split_at_checked(path.len())?;
        ((rest.is_empty() || rest.starts_with('/')) && start.eq_ignore_ascii_case(path)).then_some(start)
    })
}

/// Keeps a link into a huge folder from costing a pass over the repository.
const MOST_CANDIDATES: usize = 5000;

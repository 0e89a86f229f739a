use skillquay_analysis::Project;
use skillquay_model::text::near_miss;
use skillquay_model::{Place, config};

use crate::diagnose::MOST_PER_FILE;
use crate::rule::Findings;

rule! {
    /// Finds an entry of `skills` or `shared` in `deploy.yaml` that is no folder with files in it.
    ///
    /// ## Why it matters
    /// The skills that you meant are neither checked nor shipped, or the code that you meant cannot be imported.
    ///
    /// ## Example
    /// `skills: [skils]`: write `skills`.
    "folder-missing", Warning, Waiver::Comment, Check::Project(check)
}

fn check(project: &Project, findings: &mut Findings) {
    let (snapshot, settings) = (&project.snapshot, project.config());
    for (key, folders) in [("skills", &settings.skills), ("shared", &settings.shared)] {
        let missing = folders.iter().enumerate().filter(|(_, folder)| !snapshot.exists(folder));
        for (index, folder) in missing.take(MOST_PER_FILE) {
            let depth = folder.matches('/').count();
            let as_deep =
                snapshot.paths_in("").filter_map(|path| Some(&path[..path.match_indices('/').nth(depth)?.0]));
            let help = match near_miss(folder, as_deep) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "give its path from the repository's root, or remove the entry".to_owned(),
            };
            let message = format!("`{key}` lists `{folder}`, which is missing, empty, ignored or excluded");
            findings.add(Place::value(config::FILE, format!("/{key}/{index}")), message).help(help);
        }
    }
}

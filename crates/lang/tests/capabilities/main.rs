//! Runs `analyze` on sources held in memory.
//!
//! A case in a `.txt` file starts with `=== name => uses`. A line `--- path` starts a further file.

mod imports;
mod limits;

use std::collections::BTreeSet;

use skillquay_lang::{Analysis, Request, Sources, analyze};
use skillquay_model::{File, Role};

struct Repository(Vec<File>);

impl Sources for Repository {
    fn read(&self, path: &str) -> Option<File> {
        self.0.iter().find(|file| file.path == path).cloned()
    }

    fn exists(&self, path: &str) -> bool {
        self.0.iter().any(|file| skillquay_model::paths::within(path, &file.path).is_some())
    }
}

/// Analyses the skill in `skill/`, whose handler is the first file. `lib/` is shared.
fn analyse(files: &[(&str, &str)]) -> Analysis {
    let file = |(path, text): &(&str, &str)| {
        let mut file = File::new(*path, *text);
        file.role = if path.contains("/tests/") { Role::Test } else { Role::Source };
        file
    };
    let repository = Repository(files.iter().map(file).collect());
    let own: Vec<_> = repository.0.iter().filter(|file| file.path.starts_with("skill/")).cloned().collect();
    let (shared, handler) = (&["lib".to_owned()], Some((files[0].0, "execute")));
    analyze(&Request { sources: &repository, folder: "skill", shared, files: &own, handler })
}

fn uses(analysis: &Analysis) -> String {
    let names: BTreeSet<_> = analysis.uses.iter().map(|found| found.capability.to_string()).collect();
    Vec::from_iter(names).join(" ")
}

/// Each case must give its uses and no finding, with LF as with a byte-order mark and CRLF.
fn run_cases(handler: &str, cases: &str) {
    let mut failures = Vec::new();
    for case in cases.trim_start_matches("=== ").split("\n=== ") {
        let (title, body) = case.split_once('\n').unwrap();
        let expected = title.split_once("=>").unwrap().1.trim();
        for (mark, ending) in [("", "\n"), ("\u{feff}", "\r\n")] {
            let body = format!("{handler}\n{body}\n");
            let parts = body.split("\n--- ").map(|part| part.split_once('\n').unwrap());
            let files: Vec<_> = parts
                .map(|(name, text)| {
                    (format!("skill/{name}"), format!("{mark}{}", text.replace('\n', ending)))
                })
                .collect();
            let analysis = analyse(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
            let faults: Vec<_> =
                analysis.findings.iter().filter(|it| !it.rule.starts_with("import")).collect();
            if uses(&analysis) != expected || !faults.is_empty() {
                failures.push(format!("{title}\n    found: {} {faults:?}", uses(&analysis)));
                break;
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn python() {
    run_cases("handler.py", include_str!("python.txt"));
}

#[test]
fn typescript() {
    run_cases("handler.ts", include_str!("typescript.txt"));
}

#[test]
fn rust() {
    run_cases("handler.rs", include_str!("rust.txt"));
}

#[test]
fn shell() {
    run_cases("tool.sh", include_str!("shell.txt"));
}

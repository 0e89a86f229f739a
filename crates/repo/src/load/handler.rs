//! Picks the file and the function that a call runs.

use skillquay_model::{Field, Finding, Handler, Language, Place, Skill, paths};

use crate::discover::{HANDLER_FUNCTION, Marker, mentions};
use crate::{Candidate, Snapshot};

pub(super) fn choose(
    snapshot: &Snapshot,
    candidate: &Candidate,
    entrypoint: Option<String>,
    skill: &mut Skill,
) {
    let chosen = match entrypoint {
        Some(entrypoint) => {
            declared(snapshot, &entrypoint, skill).map_err(|finding| skill.findings.push(finding)).ok()
        }
        None => conventional(candidate, skill).map(|path| (path, HANDLER_FUNCTION.to_owned())),
    };
    skill.spec.handler = chosen.and_then(|(path, function)| {
        let file = paths::within(&skill.path, &path)?.to_owned();
        Some(Handler {
            language: Language::of_path(&file)?,
            file,
            function,
            parameters: Vec::new(),
            input_parser: None,
            derived_output: false,
        })
    });
    if skill.spec.handler.is_none() && skill.spec.endpoint.is_none() {
        skill.findings.extend(unread_entrypoint(skill).or_else(|| unnamed_handler(skill)));
    }
}

/// Other tools have their own keys for the entrypoint. With one of those, the skill would have no call
/// and no word of why.
fn unread_entrypoint(skill: &Skill) -> Option<Finding> {
    let names_code = |key: &&str| {
        let written = skill.spec.extra.get(*key).and_then(|value| value.as_str()?.split(':').next());
        written.and_then(Language::of_path).is_some_and(|language| language != Language::Shell)
    };
    let key = ["handler", "handler_path", "entry", "main"].into_iter().find(names_code)?;
    let is_meant = matches!(paths::extension(&skill.main_file), "yaml" | "yml" | "json")
        && !skill.declared.contains_key(&Field::Entrypoint);
    is_meant.then(|| {
        let message = format!("nothing acts on `{key}`, so the skill cannot be called");
        Finding::new("manifest-unused-field", Place::key(&skill.main_file, format!("/{key}")), message)
            .help("name the code as `entrypoint: FILE:FUNCTION`")
    })
}

/// Other tools run a `main.py` or the like by convention.
fn unnamed_handler(skill: &Skill) -> Option<Finding> {
    let contract =
        skill.declared.get(&Field::Input).filter(|_| !skill.declared.contains_key(&Field::Entrypoint))?;
    let defines_it = |line: &str| {
        let line = line.trim_start_matches("export ").trim_start_matches("async ");
        line.starts_with("def execute(") || line.starts_with("function execute(")
    };
    let file = skill.files.iter().find(|file| {
        paths::parent(&file.path) == skill.path
            && Language::of_path(&file.path).is_some_and(Language::runs_in_router)
            && file.text().is_some_and(|text| text.lines().any(defines_it))
    })?;
    let name = file.name();
    let message = format!("`{name}` defines `execute` but is not the handler, so the skill cannot be called");
    let finding = Finding::new("manifest-unused-field", contract.clone(), message);
    Some(finding.help(format!("add `entrypoint: {name}` to the manifest")))
}

/// Reads `file`, `file:function`, `file::function` and `package.module:function`.
fn declared(snapshot: &Snapshot, entrypoint: &str, skill: &mut Skill) -> Result<(String, String), Finding> {
    let (name, function) = entrypoint.split_once(':').unwrap_or((entrypoint, HANDLER_FUNCTION));
    let name = name.trim().replace('\\', "/");
    let spellings = [
        paths::resolve(&skill.path, &name),
        Some(paths::join(&skill.path, &format!("{}.py", name.replace('.', "/")))),
        paths::resolve("", &name),
    ];
    let mut inside =
        spellings.into_iter().flatten().filter(|path| paths::within(&skill.path, path).is_some());
    let fault = |message: String, help| {
        Finding::new("handler-missing", skill.place(Field::Entrypoint), message).help(help)
    };
    let Some(file) = inside.find_map(|path| skill.file(&path).cloned().or_else(|| snapshot.read(&path).ok()))
    else {
        return Err(fault(
            format!("the entrypoint `{name}` is not a file in the skill's folder"),
            "give its path from that folder, as `file` or `file:function`",
        ));
    };
    if Language::of_path(&file.path).is_none_or(|language| language == Language::Shell) {
        return Err(fault(
            format!("the entrypoint `{name}` is not Python, TypeScript, JavaScript or Rust"),
            "serve it yourself, and give the skill an `endpoint` instead",
        ));
    }
    let path = file.path.clone();
    skill.add_file(file);
    Ok((path, function.trim_start_matches(':').trim().to_owned()))
}

/// An `index.js` may be any script, so it counts only if it mentions `execute`. Beside a manifest, a
/// file called `handler` or `execute` always counts, so that a misspelt function is reported.
fn conventional(candidate: &Candidate, skill: &mut Skill) -> Option<String> {
    let has_manifest =
        candidate.markers.iter().any(|(marker, _)| matches!(marker, Marker::Yaml | Marker::Json));
    let files = candidate
        .markers
        .iter()
        .filter(|(marker, _)| matches!(marker, Marker::Handler { .. }))
        .filter_map(|(_, path)| skill.file(path));
    let mut likely = files.clone().filter(|file| mentions(file, HANDLER_FUNCTION) || file.text().is_none());
    let first = likely
        .next()
        .or_else(|| files.clone().find(|file| has_manifest && !file.name().starts_with("index")))?
        .path
        .clone();

    // JavaScript beside TypeScript is taken to be its compiled form.
    let is_rival = |path: &String| {
        let pair = (Language::of_path(&first), Language::of_path(path));
        let stem = |path: &str| path.len() - paths::extension(path).len();
        pair != (Some(Language::TypeScript), Some(Language::JavaScript))
            && first[..stem(&first)] == path[..stem(path)]
    };
    if let Some(rival) = likely.map(|file| file.path.clone()).find(is_rival) {
        let message =
            format!("`{}` and `{}` are both handlers", paths::file_name(&first), paths::file_name(&rival));
        let finding = Finding::new("manifest-conflict", Place::file(&first), message)
            .related(Place::file(rival), "the other handler");
        skill.findings.push(finding.help("remove one, or name one as `entrypoint` in the manifest"));
    }
    Some(first)
}

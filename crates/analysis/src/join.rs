//! Completes a loaded skill from its source: what is left out is derived, what is declared is checked.

use serde_json::json;
use skillquay_lang::{Analysis, Request, Sources};
use skillquay_model::config::variables;
use skillquay_model::{Capability, Field, File, Finding, Kind, Place, Side, Skill, Use, paths};
use skillquay_repo::Snapshot;

struct Repository<'a>(&'a Snapshot);

impl Sources for Repository<'_> {
    fn read(&self, path: &str) -> Option<File> {
        self.0.read(path).ok()
    }

    fn exists(&self, path: &str) -> bool {
        self.0.exists(path)
    }
}

/// How far the scripts of an instruction skill are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Depth {
    Whole,
    /// What they can do is left out of `uses` and the scope, unless a declared scope or the policy limits it.
    Checked,
}

fn read_source(
    snapshot: &Snapshot,
    folder: &str,
    files: &[File],
    handler: Option<(&str, &str)>,
    needs_uses: bool,
) -> Analysis {
    let request =
        Request { sources: &Repository(snapshot), folder, shared: &snapshot.config.shared, files, handler };
    if needs_uses {
        skillquay_lang::analyze(&request)
    } else {
        skillquay_lang::analyze_without_uses(&request)
    }
}

pub(crate) fn defines_execute(snapshot: &Snapshot, file: &File) -> bool {
    let analysis = read_source(
        snapshot,
        paths::parent(&file.path),
        std::slice::from_ref(file),
        Some((&file.path, "execute")),
        false,
    );
    analysis.signature.is_some()
}

/// `None` for a folder that held only a would-be handler, which turns out to be some other code.
pub(crate) fn analyze(snapshot: &Snapshot, mut skill: Skill, depth: Depth) -> Option<Skill> {
    let needs_uses = depth == Depth::Whole
        || skill.spec.is_callable()
        || skill.declared.contains_key(&Field::Scope)
        || !snapshot.config.policy.forbid_in_scripts.is_empty();
    let handler = skill
        .spec
        .handler
        .as_ref()
        .map(|handler| (paths::join(&skill.path, &handler.file), handler.function.clone()));
    let wanted = handler.as_ref().map(|(file, function)| (file.as_str(), function.as_str()));
    let mut analysis = read_source(snapshot, &skill.path, &skill.files, wanted, needs_uses);

    if let Some((file, function)) = wanted.filter(|_| analysis.signature.is_none()) {
        let is_unreadable = analysis
            .findings
            .iter()
            .any(|finding| finding.place.file == file && !finding.rule.starts_with("import"));
        if is_unreadable || !analysis.type_findings.is_empty() {
            analysis.findings.append(&mut analysis.type_findings);
        } else if is_meant_as_handler(&skill, file) && !is_program(&skill, file, function) {
            let finding = Finding::new(
                "handler-missing",
                Place::file(file),
                format!("`{}` exports no function `{function}`", paths::file_name(file)),
            );
            skill.findings.push(finding.help(format!(
                "define `{function}`, or name the function in the manifest: `entrypoint: FILE:FUNCTION`"
            )));
        } else if skill.main_file == file {
            return None;
        } else {
            forget_handler(&mut skill);
            analysis = read_source(snapshot, &skill.path, &skill.files, None, needs_uses);
        }
    }

    for file in analysis.shared_files {
        skill.files.retain(|own| own.path != file.path);
        skill.add_file(file);
    }
    (skill.signature, skill.uses, skill.imports) = (analysis.signature, analysis.uses, analysis.imports);
    if skill.spec.hosted_handler().is_none() {
        // A handler that runs behind an endpoint is deployed by other means, with its imports.
        analysis.findings.retain(|finding| !finding.rule.starts_with("import"));
    }
    skill.findings.append(&mut analysis.findings);
    join_contract(&mut skill, analysis.type_findings);
    join_scope(&mut skill);
    if let Some(handler) = skill.spec.hosted_handler() {
        skill.findings.extend(skillquay_lang::missing_dependencies(
            handler,
            &analysis.required_imports,
            &skill.spec.dependencies,
        ));
    }
    Some(skill)
}

/// Other tools name a command-line program as the entrypoint of a declared contract.
fn is_program(skill: &Skill, file: &str, function: &str) -> bool {
    let is_runnable = |text: &str| text.starts_with("#!") || text.contains("__main__");
    function == "execute"
        && [Field::Entrypoint, Field::Input].iter().all(|field| skill.declared.contains_key(field))
        && skill.file(file).and_then(File::text).is_some_and(is_runnable)
}

/// An `index.js`, or any file beside a `SKILL.md` alone, may be an ordinary script.
fn is_meant_as_handler(skill: &Skill, file: &str) -> bool {
    let has_manifest = matches!(paths::extension(&skill.main_file), "yaml" | "yml" | "json");
    skill.declared.contains_key(&Field::Entrypoint)
        || (has_manifest && !paths::file_name(file).starts_with("index."))
}

fn forget_handler(skill: &mut Skill) {
    skill.spec.handler = None;
    if let Some(place) = skill.declared.remove(&Field::Entrypoint) {
        let message =
            "the entrypoint is a program with no `execute`, so the skill gets SDK types but cannot be called";
        let help = "define `execute` there, or name a function: `entrypoint: FILE:FUNCTION`";
        skill.findings.push(Finding::new("manifest-unused-field", place, message).help(help));
    }
    if !skill.declares_contract() {
        skill.spec.kind = Kind::Instruction;
    }
}

fn join_contract(skill: &mut Skill, type_findings: Vec<Finding>) {
    let Skill { spec, declared, signature, findings, .. } = skill;
    if !spec.is_callable() {
        return;
    }
    if let (Some(handler), Some(signature)) = (&mut spec.handler, &signature) {
        handler.parameters.clone_from(&signature.parameters);
        handler.input_parser.clone_from(&signature.input_parser);
        handler.derived_output = !declared.contains_key(&Field::Output);
        if spec.description.is_empty() {
            spec.description = signature.description.clone().unwrap_or_default();
        }
    }
    // A type that cannot be resolved matters only on a side that is not declared.
    let unresolved = signature.as_ref().map_or(&[][..], |signature| &signature.unresolved);
    let is_derived =
        |side| !declared.contains_key(if side == Side::Input { &Field::Input } else { &Field::Output });
    let matters =
        |finding: &Finding| unresolved.iter().any(|(side, fault)| fault == finding && is_derived(*side));
    findings.extend(type_findings.into_iter().filter(matters));
    let sides =
        [(Side::Input, Field::Input, &mut spec.input), (Side::Output, Field::Output, &mut spec.output)];
    for (side, field, schema) in sides {
        let usable = signature.as_ref().filter(|_| unresolved.iter().all(|(of, _)| *of != side));
        let derived =
            usable.map(|signature| if side == Side::Input { &signature.input } else { &signature.output });
        match (declared.get(&field), &*schema, derived) {
            (Some(place), Some(stated), Some(derived)) => {
                for (pointer, message) in skillquay_schema::mismatches(side, stated, derived) {
                    let finding = Finding::new("contract-mismatch", place.join(&pointer), message);
                    let finding =
                        finding.help("make the two agree, or remove the declaration and let it be derived");
                    findings.extend(
                        usable.map(|signature| finding.related(signature.place.clone(), "the handler")),
                    );
                }
            }
            (Some(_), ..) => {}
            (None, _, Some(derived)) => *schema = Some(derived.clone()),
            (None, _, None) if spec.handler.is_some() || declared.contains_key(&Field::Entrypoint) => {}
            (None, _, None) => {
                *schema = Some(if side == Side::Input { json!({ "type": "object" }) } else { json!({}) })
            }
        }
    }
    // Nothing reads these again, and they would be a fifth of a large project's memory.
    if let Some(signature) = signature {
        (signature.input, signature.output) = Default::default();
    }
}

fn join_scope(skill: &mut Skill) {
    let in_endpoint = skill
        .spec
        .endpoint
        .iter()
        .flat_map(|url| variables(url))
        .map(|(_, name)| (name, "endpoint", Field::Endpoint));
    let in_auth = skill
        .spec
        .auth
        .iter()
        .filter_map(|auth| auth.env_var.as_deref())
        .map(|name| (name, "auth", Field::Auth));
    let implied: Vec<_> = in_endpoint
        .chain(in_auth)
        .map(|(name, api, field)| Use {
            capability: Capability::Env(name.to_owned()),
            api: api.to_owned(),
            place: skill.place(field),
        })
        .collect();
    let seen = if skill.declared.contains_key(&Field::Scope) { &[][..] } else { &skill.uses };
    skill.spec.scope.extend(seen.iter().chain(&implied).map(|used| used.capability.clone()));
    skill.uses.extend(implied);
}

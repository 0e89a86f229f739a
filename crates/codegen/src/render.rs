//! Runs one SDK's templates: ours, or the repository's where it has its own.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use handlebars::Handlebars;
use rayon::prelude::*;
use serde::Serialize;
use skillquay_model::{Failure, paths};

use crate::names::{Identity, import_name};
use crate::output::Generated;
use crate::sdks::{Dialect, SkillView, Template, module_view, skill_view};
use crate::targets::Target;
use crate::types::Types;
use crate::{Api, MARKER, Sdk};

pub struct Lowered<'a> {
    pub api: Api<'a>,
    pub identity: &'a Identity,
    pub types: Types,
    /// Whether its modules on disk are known to be right, and so need no rendering.
    pub is_current: bool,
}

#[derive(Serialize)]
struct PackageView<'a> {
    package: &'a str,
    import_name: &'a str,
    marker: &'a str,
    has_calls: bool,
    skills: Vec<SkillView>,
}

pub fn render(root: &Path, sdk: Sdk, target: &Target, skills: &[Lowered]) -> Result<Vec<Generated>> {
    let dialect = <dyn Dialect>::of(sdk);
    let table = dialect.table();
    let source = |template: &Template| format!("templates/{}/{}.hbs", target.language.name(), template.name);
    let mut engine = Handlebars::new();
    engine.set_strict_mode(true);
    engine.register_escape_fn(handlebars::no_escape);
    for template in table.package.iter().chain([&table.module]) {
        let own = own_template(root, &source(template))?;
        let text =
            own.as_deref().unwrap_or(template.source).trim_start_matches('\u{feff}').replace("\r\n", "\n");
        engine
            .register_template_string(template.name, text)
            .map_err(|error| broken(&source(template), error))?;
    }
    let import_name = import_name(&target.package);
    let run = |template: &Template, module: &str, data: &handlebars::Context| {
        let mut text = header(template.path).into_bytes();
        let rendered = engine.render_with_context_to_write(template.name, data, &mut text);
        rendered.map_err(|error| broken(&source(template), error))?;
        anyhow::Ok(Generated { path: path_of(template, target, module), text: String::from_utf8(text)? })
    };
    let module = |skill: &Lowered| {
        let view = skill_view(dialect, &skill.api, skill.identity, &skill.types, target.call_path.as_deref());
        if skill.is_current {
            return Ok((None, view));
        }
        let data = handlebars::Context::wraps(module_view(dialect, &view, &skill.types))?;
        let file = run(&table.module, &view.module, &data)?;
        anyhow::Ok((Some(Generated { text: dialect.finish(file.text), ..file }), view))
    };
    let has_calls = skills.iter().any(|skill| skill.api.spec.can_execute());
    let (modules, skills): (Vec<_>, Vec<_>) = skills.par_iter().map(module).collect::<Result<_>>()?;
    let mut files: Vec<_> = modules.into_iter().flatten().collect();
    let package = PackageView {
        package: &target.package,
        import_name: &import_name,
        marker: MARKER,
        has_calls,
        skills,
    };
    let data = handlebars::Context::wraps(package)?;
    files.extend(
        table.package.par_iter().map(|template| run(template, "", &data)).collect::<Result<Vec<_>>>()?,
    );
    Ok(files)
}

/// Where the module of some skill would go.
pub fn module_path(sdk: Sdk, target: &Target) -> PathBuf {
    path_of(&<dyn Dialect>::of(sdk).table().module, target, "skill")
}

/// Where the files that are rendered once for the package go.
pub fn package_paths(sdk: Sdk, target: &Target) -> impl Iterator<Item = PathBuf> {
    <dyn Dialect>::of(sdk).table().package.iter().map(|template| path_of(template, target, ""))
}

fn path_of(template: &Template, target: &Target, module: &str) -> PathBuf {
    target
        .out
        .join(template.path.replace("{package}", &import_name(&target.package)).replace("{module}", module))
}

fn header(path: &str) -> String {
    match paths::extension(path) {
        "json" => String::new(),
        "ts" | "rs" => format!("// {MARKER}\n"),
        _ => format!("# {MARKER}\n"),
    }
}

fn own_template(root: &Path, path: &str) -> Result<Option<String>> {
    let file = match root.join(path).canonicalize() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        file => file.with_context(|| format!("cannot read `{path}`"))?,
    };
    // Its text is copied into the SDK, so a link could otherwise publish any file on the machine.
    let root = root.canonicalize()?;
    if !file.starts_with(&root) || file.starts_with(root.join(".git")) {
        let message = format!("`{path}` leads outside the repository");
        return Err(Failure::new(message, "replace the link with the template itself").into());
    }
    std::fs::read_to_string(file).map(Some).with_context(|| format!("cannot read `{path}`"))
}

fn broken(path: &str, error: impl std::fmt::Display) -> Failure {
    let message = format!("cannot render `{path}`: {}", error.to_string().trim_end());
    Failure::new(message, "mend the template, or delete it to use the built-in one")
}

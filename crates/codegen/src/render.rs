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

/// Most modules fit in this many bytes.
const USUAL_LENGTH: usize = 2048;

#[derive(Serialize)]
struct PackageView<'a> {
    package: &'a str,
    import_name: &'a str,
    marker: &'a str,
    has_calls: bool,
    skills: Vec<SkillView>,
}

pub struct Renderer<'a> {
    dialect: &'static dyn Dialect,
    target: &'a Target,
    engine: Handlebars<'static>,
}

impl<'a> Renderer<'a> {
    pub fn new(root: &Path, sdk: Sdk, target: &'a Target) -> Result<Self> {
        let dialect = <dyn Dialect>::of(sdk);
        let mut engine = Handlebars::new();
        engine.set_strict_mode(true);
        engine.register_escape_fn(handlebars::no_escape);
        for template in dialect.table().package.iter().chain([&dialect.table().module]) {
            let source = source_of(template, target);
            let own = own_template(root, &source)?;
            let text = own.as_deref().unwrap_or(template.source).trim_start_matches('\u{feff}');
            engine
                .register_template_string(template.name, text.replace("\r\n", "\n"))
                .map_err(|error| broken(&source, error))?;
        }
        Ok(Self { dialect, target, engine })
    }

    pub fn view(&self, api: &Api, identity: &Identity, types: &Types) -> SkillView {
        skill_view(self.dialect, api, identity, types, self.target.call_path.as_deref())
    }

    pub fn module(&self, skill: &SkillView, types: &Types) -> Result<Generated> {
        let data = handlebars::Context::wraps(module_view(self.dialect, skill, types))?;
        let file = self.run(&self.dialect.table().module, &skill.module, &data)?;
        Ok(Generated { text: self.dialect.finish(file.text), ..file })
    }

    /// The files that are rendered once for the package.
    pub fn package(&self, skills: Vec<SkillView>) -> Result<Vec<Generated>> {
        let data = handlebars::Context::wraps(PackageView {
            package: &self.target.package,
            import_name: &import_name(&self.target.package),
            marker: MARKER,
            has_calls: skills.iter().any(|skill| skill.callable),
            skills,
        })?;
        self.dialect.table().package.par_iter().map(|template| self.run(template, "", &data)).collect()
    }

    fn run(&self, template: &Template, module: &str, data: &handlebars::Context) -> Result<Generated> {
        let mut text = Vec::with_capacity(USUAL_LENGTH);
        text.extend(header(template.path).bytes());
        let rendered = self.engine.render_with_context_to_write(template.name, data, &mut text);
        rendered.map_err(|error| broken(&source_of(template, self.target), error))?;
        Ok(Generated { path: path_of(template, self.target, module), text: String::from_utf8(text)? })
    }
}

fn source_of(template: &Template, target: &Target) -> String {
    format!("templates/{}/{}.hbs", target.language.name(), template.name)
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

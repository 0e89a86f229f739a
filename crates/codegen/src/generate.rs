//! One run of `codegen`, from skills to files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use serde_json::Value;
use skillquay_model::Config;

use crate::lower::lower;
use crate::names::Identity;
use crate::output::{Changes, Generated, Plan};
use crate::render::{Lowered, module_path, render};
use crate::stamp::Stamp;
use crate::targets::{Target, outside, targets};
use crate::{Api, Language, exports};

#[derive(Debug, Default)]
pub struct Options {
    /// Empty for those in `deploy.yaml`, or all if it names none.
    pub languages: Vec<Language>,
    /// Overrides every `out`. Several languages each get a folder inside it.
    pub out: Option<PathBuf>,
    /// Only compare; write nothing.
    pub check: bool,
    /// Render only what may have changed since the last such run. If that is nothing, `changes` is empty.
    pub skip_if_current: bool,
}

#[derive(Debug)]
pub struct Outcome {
    /// How many skills the output covers.
    pub skills: usize,
    pub left_out: Vec<LeftOut>,
    pub changes: Vec<Changes>,
}

#[derive(Debug)]
pub struct LeftOut {
    pub name: String,
    pub reason: String,
}

/// Writes every wanted language for the callable ones of `apis`. If any file that is not ours is in
/// the way, nothing is written.
pub fn generate(root: &Path, config: &Config, apis: &[Api], options: &Options) -> Result<Outcome> {
    let targets = targets(root, config, options)?;
    let (apis, left_out) = usable(apis);
    let stamp =
        (options.skip_if_current && !options.check).then(|| Stamp::of(root, &targets, &apis)).flatten();
    let current = stamp.as_ref().and_then(Stamp::current);
    if current.as_ref().is_some_and(|current| !current.contains(&false)) {
        return Ok(Outcome { skills: apis.len(), left_out, changes: Vec::new() });
    }
    let identities = Identity::distinct(apis.iter().map(|api| api.spec.name.as_str()));
    let mut skills = Vec::new();
    if targets.iter().any(|target| matches!(target.language, Language::Sdk(_))) {
        let prefixes = identities.iter().map(|identity| identity.pascal.as_str()).collect();
        let lowered = apis.par_iter().zip(&identities).enumerate().map(|(index, (api, identity))| Lowered {
            api: *api,
            identity,
            types: lower(api, &identity.pascal, &prefixes),
            is_current: current.as_ref().is_some_and(|current| current[index]),
        });
        skills = lowered.collect();
    }
    let plans: Vec<_> = targets.par_iter().map(|target| plan(root, target, &apis, &skills)).collect();
    let plans = plans.into_iter().collect::<Result<Vec<_>>>()?;
    if !options.check {
        plans.par_iter().try_for_each(Plan::apply)?;
    }
    stamp.iter().for_each(Stamp::save);
    let changes =
        plans.into_iter().zip(targets).map(|(plan, target)| plan.into_changes(target.language, target.out));
    Ok(Outcome { skills: apis.len(), left_out, changes: changes.collect() })
}

/// The callable skills that have a contract and a name of their own, in order of name, and the rest.
fn usable<'a>(apis: &[Api<'a>]) -> (Vec<Api<'a>>, Vec<LeftOut>) {
    let mut apis: Vec<_> = apis.iter().filter(|api| api.spec.is_callable()).collect();
    apis.sort_by_key(|api| &api.spec.name);
    let is_named = |index: usize, name: &str| apis.get(index).is_some_and(|api| api.spec.name == name);
    apis.par_iter().enumerate().partition_map(|(index, api)| {
        let name = &api.spec.name;
        let reason = if api.spec.input.is_none() {
            Some("its contract cannot be read or derived".to_owned())
        } else if is_named(index.wrapping_sub(1), name) || is_named(index + 1, name) {
            Some("another callable skill has the same name".to_owned())
        } else {
            fault("input", api.input()).or_else(|| fault("output", api.output()))
        };
        match reason {
            None => rayon::iter::Either::Left(**api),
            Some(reason) => rayon::iter::Either::Right(LeftOut { name: name.clone(), reason }),
        }
    })
}

fn fault(side: &str, schema: &Value) -> Option<String> {
    let (pointer, message) = skillquay_schema::faults(schema).into_iter().next()?;
    Some(format!("its schema is invalid at `{side}{pointer}`: {message}"))
}

fn plan(root: &Path, target: &Target, apis: &[Api], skills: &[Lowered]) -> Result<Plan> {
    let export = |document: Value| {
        let text = serde_json::to_string_pretty(&document)? + "\n";
        Plan::new(vec![Generated { path: target.out.clone(), text }], None)
    };
    let plan = match target.language {
        Language::Sdk(sdk) => {
            let module = module_path(sdk, target);
            // If any module is current then no skill has left, and what is not rendered must stay.
            let is_whole = !skills.iter().any(|skill| skill.is_current);
            let modules = module.parent().zip(module.extension()).filter(|_| is_whole);
            Plan::new(render(root, sdk, target, skills)?, modules)
        }
        Language::OpenApi => export(exports::openapi_at(apis, target.call_path.as_deref())),
        Language::OpenAi => export(exports::openai_tools(apis)),
        Language::Anthropic => export(exports::anthropic_tools(apis)),
    }?;
    if target.is_confined {
        let inside = root.canonicalize()?;
        for folder in plan.folders() {
            let real = folder.ancestors().find_map(|folder| folder.canonicalize().ok());
            if !real.is_some_and(|real| real.starts_with(&inside) && !real.starts_with(inside.join(".git"))) {
                return Err(outside(&folder.strip_prefix(root).unwrap_or(folder).to_string_lossy()).into());
            }
        }
    }
    Ok(plan)
}

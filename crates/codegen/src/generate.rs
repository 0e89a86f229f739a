//! One run of `codegen`, from skills to files.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, to_writer_pretty};
use skillquay_model::Config;

use crate::exports::{OpenApi, Tools};
use crate::output::{Changes, Generated, Plan};
use crate::stamp::{Known, Stamp};
use crate::targets::{Target, outside, targets};
use crate::{Api, Language, packages};

const MAX_RESERVED: u64 = 1 << 29;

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
    let mut targets = targets(root, config, options)?;
    let (apis, left_out) = usable(apis);
    // With nothing to call, a new SDK would be empty. One that is there still loses its last skill.
    targets.retain(|target| !apis.is_empty() || options.out.is_some() || target.out.exists());
    let stamp =
        (options.skip_if_current && !options.check).then(|| Stamp::of(root, &targets, &apis)).flatten();
    let known = stamp.as_ref().and_then(Stamp::load);
    if known.as_ref().is_some_and(|known| known.iter().all(|skill| skill.is_current)) {
        return Ok(Outcome { skills: apis.len(), left_out, changes: Vec::new() });
    }
    let mut known = known.unwrap_or_else(|| vec![Known::default(); apis.len()]);
    let sdks: Vec<_> = targets.iter().filter_map(|target| Some((target.language.sdk()?, target))).collect();
    let (packages, exports) = rayon::join(
        || packages::plan(root, &sdks, &apis, &mut known),
        // The SDKs come first among the targets.
        || targets[sdks.len()..].par_iter().map(|target| plan_export(target, &apis)).collect::<Vec<_>>(),
    );
    let plans = packages?.into_iter().map(Ok).chain(exports).collect::<Result<Vec<_>>>()?;
    for (plan, _) in plans.iter().zip(&targets).filter(|(_, target)| target.is_confined) {
        confine(root, plan)?;
    }
    if !options.check {
        plans.par_iter().try_for_each(Plan::apply)?;
    }
    stamp.iter().for_each(|stamp| stamp.save(&known));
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

fn plan_export(target: &Target, apis: &[Api]) -> Result<Plan> {
    // The last one is about as long, and growing a buffer to that size would take twice the memory.
    let last = target.out.metadata().map_or(0, |metadata| metadata.len().min(MAX_RESERVED)) as usize;
    let mut text = Vec::with_capacity(last + last / 16);
    match target.language {
        Language::OpenAi => to_writer_pretty(&mut text, &Tools::OpenAi(apis)),
        Language::Anthropic => to_writer_pretty(&mut text, &Tools::Anthropic(apis)),
        _ => to_writer_pretty(&mut text, &OpenApi { apis, call_path: target.call_path.as_deref() }),
    }?;
    text.push(b'\n');
    let mut plan = Plan::default();
    plan.add(Generated { path: target.out.clone(), text: String::from_utf8(text)? })?;
    Ok(plan)
}

/// Fails if a link leads the plan out of the repository.
fn confine(root: &Path, plan: &Plan) -> Result<()> {
    let inside = root.canonicalize()?;
    for folder in plan.folders() {
        let real = folder.ancestors().find_map(|folder| folder.canonicalize().ok());
        if !real.is_some_and(|real| real.starts_with(&inside) && !real.starts_with(inside.join(".git"))) {
            return Err(outside(&folder.strip_prefix(root).unwrap_or(folder).to_string_lossy()).into());
        }
    }
    Ok(())
}

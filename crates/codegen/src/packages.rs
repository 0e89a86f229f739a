//! Plans the SDKs. Each skill is lowered once, rendered in every language and compared with the disk
//! in one go, so that only the files that differ stay in memory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use crate::lower::lower;
use crate::names::Identity;
use crate::output::{Generated, Plan};
use crate::render::{Renderer, module_path, package_paths};
use crate::sdks::SkillView;
use crate::stamp::Known;
use crate::targets::Target;
use crate::{Api, Sdk};

/// A skill in each of the SDKs, with its module if that has to be written.
type Rendered = Vec<(SkillView, Option<Generated>)>;

/// A plan for each of `sdks`. `known` has an entry for each skill, and gets its new listing.
pub fn plan(root: &Path, sdks: &[(Sdk, &Target)], apis: &[Api], known: &mut [Known]) -> Result<Vec<Plan>> {
    if sdks.is_empty() {
        return Ok(Vec::new());
    }
    let renderers = sdks.iter().map(|(sdk, target)| Renderer::new(root, *sdk, target));
    let renderers = renderers.collect::<Result<Vec<_>>>()?;
    let identities = Identity::distinct(apis.iter().map(|api| api.spec.name.as_str()));
    let prefixes = identities.iter().map(|identity| identity.pascal.as_str()).collect();
    let render = |index: usize, is_current: bool| -> Result<Rendered> {
        let (api, identity) = (&apis[index], &identities[index]);
        let types = lower(api, &identity.pascal, &prefixes);
        let in_language = |renderer: &Renderer| {
            let view = renderer.view(api, identity, &types);
            let module = if is_current { None } else { renderer.module(&view, &types)?.if_different()? };
            Ok((view, module))
        };
        renderers.iter().map(in_language).collect()
    };

    let mut skills: Vec<Rendered> = apis.iter().map(|_| Vec::new()).collect();
    let stale = skills.par_iter_mut().zip(known).enumerate().filter(|(_, (_, known))| !known.is_current);
    let relisted = stale.map(|(index, (skill, known))| {
        *skill = render(index, false)?;
        let views: Vec<_> = skill.iter().map(|(view, _)| view).collect();
        let listing = BuildHasherDefault::<DefaultHasher>::default().hash_one(views);
        anyhow::Ok(known.listing.replace(listing) != Some(listing))
    });
    // Most changes to a contract leave what the package's own files say of the skill as it is.
    let needs_package = relisted.try_reduce(|| false, |one, other| Ok(one || other))? || apis.is_empty();
    if needs_package {
        let current = skills.par_iter_mut().enumerate().filter(|(_, skill)| skill.is_empty());
        current.try_for_each(|(index, skill)| render(index, true).map(|rendered| *skill = rendered))?;
    }

    let mut plans = Vec::new();
    for (renderer, (sdk, target)) in renderers.iter().zip(sdks).rev() {
        let (views, modules): (Vec<_>, Vec<_>) = skills.iter_mut().filter_map(Vec::pop).unzip();
        let mut plan = Plan::writing(modules.into_iter().flatten().collect());
        if needs_package {
            // The folder of the modules may also hold a file of the package's, such as `mod.rs`.
            let (module, own): (_, Vec<_>) =
                (module_path(*sdk, target), package_paths(*sdk, target).collect());
            let beside = own.iter().filter(|path| path.parent() == module.parent());
            let stems = views.iter().map(|view| view.module.as_ref());
            plan.remove_others(&module, stems.chain(beside.filter_map(|path| path.file_stem())).collect());
            renderer.package(views)?.into_iter().try_for_each(|file| plan.add(file))?;
        }
        plans.insert(0, plan);
    }
    Ok(plans)
}

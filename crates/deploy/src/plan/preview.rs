//! What a preview calls for: each skill as it stands.

use anyhow::Result;
use rayon::prelude::*;
use semver::BuildMetadata;
use skillquay_analysis::versions::Unit;
use skillquay_model::sha256_hex;
use skillquay_registry::Live;

use super::{Admission, Content, Files, Wanted, Wish};
use crate::{Run, Skipped};

pub(super) fn wish(run: &Run, admission: &Admission) -> Result<Wish> {
    let units = run.units.par_iter().filter(|unit| !run.is_blocked(unit));
    units.map(|unit| of_unit(run, unit, admission)).try_reduce(Wish::default, |a, b| Ok(a.and(b)))
}

fn of_unit(run: &Run, unit: &Unit, admission: &Admission) -> Result<Wish> {
    let mut wish = Wish::default();
    for (index, skill) in unit.skills.iter().zip(unit.contents(&run.project)) {
        let mut version = unit.version.clone();
        if unit.is_new {
            // The spec can change without the source: a newer Skillquay may derive more.
            let content = sha256_hex(&serde_json::to_vec(&(&skill.digest, &skill.spec))?);
            version.build = BuildMetadata::new(&format!("dev.{}", &content[..12]))?;
        }
        let live = Live { name: skill.spec.name.clone(), version, digest: skill.digest };
        match admission.refuses(&live) {
            Some(reason) => wish.skipped.push(Skipped { name: live.name, version: live.version, reason }),
            None => {
                let content =
                    Content { spec: skill.spec, changes: skill.changes, files: Files::Loaded(*index) };
                wish.wanted.push(Wanted { live, content: Some(Box::new(content)) });
            }
        }
    }
    Ok(wish)
}

use skillquay_model::{Capability, Config, Skill};

use super::{bans, claims, describe, how_to_allow, is_allowed};
use crate::rule::Findings;

rule! {
    /// Finds a capability, in code or in a declared `scope`, that `policy.forbid` bans for callable skills or
    /// `policy.forbid-in-scripts` for instruction skills.
    ///
    /// ## Why it matters
    /// A model chooses a skill's input. A skill that starts programs, evaluates text or loads native code can
    /// turn that input into anything, so these three are forbidden by default.
    ///
    /// ## Example
    /// `subprocess.run(["pdftotext", path])`: use a library, or write `allow: {pdf-render: [process]}` under
    /// `policy` in `deploy.yaml`.
    "forbidden-capability", Error, Waiver::Config, Check::Skill(check)
}

fn check(skill: &Skill, config: &Config, findings: &mut Findings) {
    let (key, bans) = bans(skill, &config.policy);
    for (capability, api, place) in claims(skill) {
        // A name that cannot be known may be the forbidden one.
        let is_banned = |ban: Capability| ban.covers(capability) || capability.covers(&ban);
        if bans.iter().map(|ban| Capability::parse(ban)).any(is_banned)
            && !is_allowed(skill, &config.policy, Some(capability), api)
        {
            findings
                .add(place.clone(), format!("{}, which `policy.{key}` forbids", describe(capability, api)))
                .help(format!("do without it, or {}", how_to_allow(skill, capability)));
        }
    }
}

use skillquay_model::{Capability, Config, Field, Skill, host_matches, host_of};

use super::{claims, describe, how_to_allow, is_allowed};
use crate::rule::Findings;

rule! {
    /// Finds a host outside `policy.hosts` in a callable skill's code, `scope` or `endpoint`.
    ///
    /// ## Why it matters
    /// Whatever a skill is given, it can send to the hosts that it reaches. A host that is computed at run
    /// time could be any host, so it counts as outside the list.
    ///
    /// ## Example
    /// `fetch("https://api.example.org/v1")` under `hosts: ["*.example.com"]`: add `api.example.org`.
    "forbidden-host", Error, Waiver::Config, Check::Skill(check)
}

fn check(skill: &Skill, config: &Config, findings: &mut Findings) {
    let Some(hosts) = config.policy.hosts.as_ref().filter(|_| skill.spec.is_callable()) else { return };
    let endpoint = skill
        .spec
        .endpoint
        .as_ref()
        .map(|url| (Capability::Network(host_of(url)), skill.place(Field::Endpoint)));
    for (capability, api, place) in
        claims(skill).chain(endpoint.iter().map(|(host, place)| (host, "endpoint", place)))
    {
        let Capability::Network(host) = capability else { continue };
        if hosts.iter().any(|pattern| host_matches(&host_of(pattern), host))
            || is_allowed(skill, &config.policy, Some(capability), "")
        {
            continue;
        }
        let help = match host.as_str() {
            "*" => format!("write the host out, with a `/` after it, or {}", how_to_allow(skill, capability)),
            _ => format!("add `{host}` to `policy.hosts` in deploy.yaml"),
        };
        findings
            .add(place.clone(), format!("{}, which is outside `policy.hosts`", describe(capability, api)))
            .help(help);
    }
}

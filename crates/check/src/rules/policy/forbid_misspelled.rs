use skillquay_analysis::Project;
use skillquay_model::{Capability, Place, config, text};

use crate::rule::Findings;

rule! {
    /// Finds an entry of `policy.forbid` or `policy.forbid-in-scripts` that is nearly a capability.
    ///
    /// ## Why it matters
    /// An entry that is no capability is read as a module's name, so the ban that you meant is not in force.
    ///
    /// ## Example
    /// `forbid: [proces]`: write `process`.
    "forbid-misspelled", Warning, Waiver::Comment, Check::Project(check)
}

fn check(project: &Project, findings: &mut Findings) {
    let policy = &project.config().policy;
    for (key, bans) in [("forbid", &policy.forbid), ("forbid-in-scripts", &policy.forbid_in_scripts)] {
        for (index, ban) in bans.iter().enumerate().filter(|(_, ban)| Capability::parse(ban).is_permission())
        {
            if let Some(meant) =
                text::near_miss(ban, ["process", "eval", "native", "fs:read", "fs:write", "network"])
            {
                let place = Place::value(config::FILE, format!("/policy/{key}/{index}"));
                findings
                    .add(place, format!("`{ban}` is no capability, so it is read as a module's name"))
                    .help(format!("write `{meant}`"));
            }
        }
    }
}

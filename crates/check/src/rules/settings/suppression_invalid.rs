use skillquay_model::{Config, Place, Skill};

use crate::suppression;
use crate::diagnose::MOST_PER_FILE;
use crate::rule::Findings;

rule! {
    /// Finds a suppression comment that gives no reason, names no rule, or names a rule that a comment
    /// cannot silence.
    ///
    /// ## Why it matters
    /// The comment has no effect. A reviewer needs the reason to judge it, and a skill must not exempt
    /// itself from policy.
    ///
    /// ## Example
    /// `# skillquay: allow secret`: write `# skillquay: allow secret -- revoked, kept for a test`.
    "suppression-invalid", Warning, Waiver::Config, Check::Skill(check)
}

fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let faulty = skill.files.iter().flat_map(suppression::in_file).filter(|it| !it.has_effect());
for suppression in faulty.take(MOST_PER_FILE) {
        if let Some(fault) = suppression.fault() {
            findings.add(Place::bytes(suppression.file, suppression.range), fault.message).help(fault.help);
        }
    }
}

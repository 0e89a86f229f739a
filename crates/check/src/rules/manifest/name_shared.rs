use skillquay_analysis::Project;

use super::name_duplicate::report_namesakes;
use crate::rule::Findings;

rule! {
    /// Finds an instruction skill that shares its name with another skill.
    ///
    /// ## Why it matters
    /// An agent that installs both keeps one. Skillquay tells them apart by path.
    ///
    /// ## Example
    /// Two plugins each have a skill named `status`: call them `deploy-status` and `test-status`.
    "name-shared", Warning, Waiver::Comment, Check::Project(check)
}

fn check(project: &Project, findings: &mut Findings) {
    report_namesakes(project, findings, false, "rename one; if it is a copy, replace it with a symlink");
}

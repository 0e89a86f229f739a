use skillquay_model::{Config, MAX_BUNDLE_BYTES, MAX_BUNDLE_FILES, Place, Skill};

use crate::rule::Findings;

rule! {
    /// Finds a file, or a whole skill, above a size limit, which the message states.
    ///
    /// ## Why it matters
    /// Such a file is not read, so it is neither scanned nor shipped. Such a skill could be tagged, but never deployed.
    ///
    /// ## Example
    /// A data dump beside `SKILL.md`: move it out of the skill, or list it under `exclude` in
    /// `deploy.yaml`.
    "file-too-large", Error, Waiver::Config, Check::Skill(check)
}

/// Loading raises it for single files.
fn check(skill: &Skill, _: &Config, findings: &mut Findings) {
    let shipped = || skill.files.iter().filter(|file| file.is_shipped());
    let limit = if shipped().count() > MAX_BUNDLE_FILES {
        format!("{MAX_BUNDLE_FILES} files")
    } else if shipped().map(|file| file.bytes().len()).sum::<usize>() > MAX_BUNDLE_BYTES {
        format!("{} MiB", MAX_BUNDLE_BYTES >> 20)
    } else {
        return;
    };
    findings
        .add(Place::file(&skill.main_file), format!("the skill ships more than {limit}"))
        .help("move bulk data out of its folder, or list it under `exclude` in deploy.yaml");
}

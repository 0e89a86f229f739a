rule! {
    /// Finds a manifest that is not in a folder of its own.
    ///
    /// ## Why it matters
    /// A skill is a folder, so this manifest has no files, no digest and no release.
    ///
    /// ## Example
    /// `skills/weather.skill.yaml`: move it to `skills/weather/skill.yaml`.
    "manifest-misplaced", Error, Waiver::Config, Check::Raised
}

rule! {
    /// Finds two files of one skill that disagree about a field.
    ///
    /// ## Why it matters
    /// Each reader believes a different file, so they see different skills.
    ///
    /// ## Example
    /// `skill.yaml` and `skill.json` give different names: keep the field in one of them.
    "manifest-conflict", Error, Waiver::Config, Check::Raised
}

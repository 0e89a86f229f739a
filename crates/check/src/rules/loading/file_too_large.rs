rule! {
    /// Finds a file above the size limit, which the message states.
    ///
    /// ## Why it matters
    /// The file is not read, so it is neither scanned nor shipped.
    ///
    /// ## Example
    /// A data dump beside `SKILL.md`: move it out of the skill, or list it under `exclude` in
    /// `deploy.yaml`.
    "file-too-large", Error, Waiver::Config, Check::Raised
}

rule! {
    /// Finds source that is too large or too deeply nested to analyse.
    ///
    /// ## Why it matters
    /// What it does cannot be checked, so it must not pass as clean.
    ///
    /// ## Example
    /// A minified bundle in the skill's folder: list the package under `dependencies`, and delete the
    /// bundle.
    "source-too-complex", Error, Waiver::Config, Check::Raised
}

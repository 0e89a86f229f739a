rule! {
    /// Finds copies of one version that disagree.
    ///
    /// ## Why it matters
    /// Each client reads a different copy, so some never see the update.
    ///
    /// ## Example
    /// `plugin.json` has `1.2.0` and its entry in `marketplace.json` has `1.1.0`: run `skillquay bump`.
    "version-drift", Error, Waiver::Config, Check::Raised
}

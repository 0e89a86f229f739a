rule! {
    /// Finds a declared version that has not risen as far as the changes call for.
    ///
    /// ## Why it matters
    /// Installed copies update only when the version changes, and callers trust a minor release not to
    /// break them.
    ///
    /// ## Example
    /// A new required parameter under `version: 1.3.0`, after `1.2.0`: run `skillquay bump`, which writes
    /// `2.0.0`.
    "version-too-low", Error, Waiver::Config, Check::Raised
}

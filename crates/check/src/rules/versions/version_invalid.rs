rule! {
    /// Finds a version that is not a semantic version.
    ///
    /// ## Why it matters
    /// It cannot be ordered against other releases, or matched by a range.
    ///
    /// ## Example
    /// `version: latest`: write `version: 1.0.0`, or leave it out and have it computed.
    "version-invalid", Error, Waiver::Never, Check::Raised
}

rule! {
    /// Finds a file of a skill that cannot be read.
    ///
    /// ## Why it matters
    /// What cannot be read is neither scanned nor shipped, so the skill would go out incomplete.
    ///
    /// ## Example
    /// A script whose permissions are `000`: restore them, or list the file under `exclude` in
    /// `deploy.yaml`.
    "unreadable-file", Error, Waiver::Config, Check::Raised
}

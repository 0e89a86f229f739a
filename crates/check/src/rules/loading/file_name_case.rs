rule! {
    /// Finds a manifest whose file name has the wrong letter case.
    ///
    /// ## Why it matters
    /// It loads on macOS and Windows, and is skipped by other tools on Linux.
    ///
    /// ## Example
    /// `skill.md`: run `git mv skill.md SKILL.md`.
    "file-name-case", Warning, Waiver::Config, Check::Raised
}

rule! {
    /// Finds a symlink whose target does not exist.
    ///
    /// ## Why it matters
    /// Agents skip the link without a word, so whatever it stood for is missing.
    ///
    /// ## Example
    /// `SKILL.md` links to a folder that was renamed: point it at the new path, or delete it.
    "dangling-symlink", Warning, Waiver::Config, Check::Raised
}

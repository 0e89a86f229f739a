rule! {
    /// Finds a symlink or a `$ref` whose target is outside the repository, ignored by git, or under `.git`.
    ///
    /// ## Why it matters
    /// Such a target differs from machine to machine and may be private, so it is never read.
    ///
    /// ## Example
    /// `config.json` links to `../../../home/config.json`: commit the file, and link to that copy.
    "link-outside", Error, Waiver::Config, Check::Raised
}

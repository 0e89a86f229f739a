rule! {
    /// Finds a manifest or `SKILL.md` that starts with a byte-order mark.
    ///
    /// ## Why it matters
    /// The mark hides the opening `---` from other loaders, which then drop the skill.
    ///
    /// ## Example
    /// A file saved as "UTF-8 with BOM": save it as plain UTF-8.
    "byte-order-mark", Warning, Waiver::Config, Check::Raised
}

rule! {
    /// Finds a manifest or front matter that cannot be parsed, or a field that cannot be used.
    ///
    /// ## Why it matters
    /// Most loaders treat such a file as no skill at all, and say nothing.
    ///
    /// ## Example
    /// `description: Sorts mail. Use when: the inbox is full` has a second colon: put the text in quotes.
    "manifest-invalid", Error, Waiver::Never, Check::Raised
}

rule! {
    /// Finds a `SKILL.md` with no front matter, and no manifest beside it.
    ///
    /// ## Why it matters
    /// Agents choose skills by name and description, and most skip a file that has neither.
    ///
    /// ## Example
    /// A file that opens with `# Mail`: put `name` and `description` above it, between two `---` lines.
    "front-matter-missing", Error, Waiver::Config, Check::Raised
}

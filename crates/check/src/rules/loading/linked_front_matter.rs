rule! {
    /// Finds a `SKILL.md` that is a symlink to a file of another kind, whose front matter is missing or is
    /// not valid YAML. The skill is then named after its folder, and described by its `description:` line.
    ///
    /// ## Why it matters
    /// Repositories offer one agent's commands and personas to another in this way. The file works where it
    /// is at home, but a strict loader skips it as a skill.
    ///
    /// ## Example
    /// `SKILL.md` links to `commands/plan.md`, which has `description: Plans. Usage: /plan`: put the text in
    /// quotes, or delete the link.
    "linked-front-matter", Warning, Waiver::Config, Check::Raised
}

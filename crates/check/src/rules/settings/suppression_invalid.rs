rule! {
    /// Finds a suppression comment that gives no reason, names no rule, or names a rule that a comment
    /// cannot silence.
    ///
    /// ## Why it matters
    /// The comment has no effect. A reviewer needs the reason to judge it, and a skill must not exempt
    /// itself from policy.
    ///
    /// ## Example
    /// `# skillquay: allow secret`: write `# skillquay: allow secret -- revoked, kept for a test`.
    "suppression-invalid", Warning, Waiver::Config, Check::Raised
}

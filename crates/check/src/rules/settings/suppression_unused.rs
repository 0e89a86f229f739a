rule! {
    /// Finds a suppression comment on a line where its rule finds nothing. It is not raised in a skill with
    /// errors, in shared files, or for a rule that is off or compares skills with each other.
    ///
    /// ## Why it matters
    /// The comment is on the wrong line, or outlived its cause and would hide the next real finding there.
    ///
    /// ## Example
    /// `# skillquay: allow secret -- revoked`, after the key was deleted: remove the comment.
    "suppression-unused", Warning, Waiver::Config, Check::Raised
}

rule! {
    /// Finds text that is lost because a space and `#` start a YAML comment.
    ///
    /// ## Why it matters
    /// The file is valid, so nothing else tells you that the model never sees the rest of the line.
    ///
    /// ## Example
    /// `description: Posts to the #ops channel` is read as `Posts to the`: put the text in quotes.
    "comment-in-value", Warning, Waiver::Comment, Check::Raised
}

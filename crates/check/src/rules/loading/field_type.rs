rule! {
    /// Finds a field of the wrong type in a skill that loads anyway.
    ///
    /// ## Why it matters
    /// Stricter clients refuse the whole skill.
    ///
    /// ## Example
    /// `argument-hint: [path]` is a list to YAML: write `argument-hint: "[path]"`.
    "field-type", Warning, Waiver::Comment, Check::Raised
}

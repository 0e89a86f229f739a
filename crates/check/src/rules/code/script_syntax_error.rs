rule! {
    /// Finds a script of an instruction skill that cannot be parsed.
    ///
    /// ## Why it matters
    /// The list of what the skill uses may be incomplete.
    ///
    /// ## Example
    /// A template with `{{name}}` saved as `.py`: give it another extension, such as `.py.tmpl`.
    "script-syntax-error", Warning, Waiver::Config, Check::Raised
}

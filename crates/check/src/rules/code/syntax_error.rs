rule! {
    /// Finds code in a callable skill that cannot be parsed.
    ///
    /// ## Why it matters
    /// It cannot run, and what it does cannot be checked.
    ///
    /// ## Example
    /// `def execute(city: str)` with no colon: mend the line.
    "syntax-error", Error, Waiver::Never, Check::Raised
}

rule! {
    /// Finds an unknown field that is a near miss of a known one.
    ///
    /// ## Why it matters
    /// Unknown fields are kept but ignored, so the setting has no effect.
    ///
    /// ## Example
    /// `descripton: Sorts mail`: write `description`.
    "field-misspelled", Warning, Waiver::Comment, Check::Raised
}

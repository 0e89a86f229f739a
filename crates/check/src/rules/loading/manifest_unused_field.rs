rule! {
    /// Finds a field that is understood, but that nothing acts on.
    ///
    /// ## Why it matters
    /// Its author expects an effect that it does not have.
    ///
    /// ## Example
    /// `permissions: [network:http]` grants and limits nothing: write `scope: [network:api.example.com]`.
    "manifest-unused-field", Warning, Waiver::Comment, Check::Raised
}

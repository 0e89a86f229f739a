rule! {
    /// Finds a type in a handler's signature that cannot be turned into a schema.
    ///
    /// ## Why it matters
    /// Reading it as "anything" would publish a contract that promises nothing.
    ///
    /// ## Example
    /// `execute(frame: pandas.DataFrame)`: use a type that is defined in the skill or in a `shared` folder,
    /// or declare the contract in the manifest.
    "unresolved-type", Error, Waiver::Never, Check::Raised
}

rule! {
    /// Finds a declared contract that the handler's signature disagrees with.
    ///
    /// ## Why it matters
    /// Callers follow the contract, and the handler then fails on input that was accepted.
    ///
    /// ## Example
    /// The contract has `town`, and the handler is `execute(city: str)`: rename one, or drop the contract
    /// and have it derived.
    "contract-mismatch", Error, Waiver::Config, Check::Raised
}

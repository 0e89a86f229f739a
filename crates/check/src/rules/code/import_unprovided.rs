rule! {
    /// Finds an import that no dependency provides, in a handler that the router runs.
    ///
    /// ## Why it matters
    /// It works where the package happens to be installed, and fails once deployed.
    ///
    /// ## Example
    /// `import httpx`: add `dependencies: [httpx]` to the manifest, or list it in `requirements.txt`.
    "import-unprovided", Error, Waiver::Config, Check::Raised
}

rule! {
    /// Finds an import that leaves the skill's folder, in a handler that the router runs.
    ///
    /// ## Why it matters
    /// Only the skill's own files and `shared` folders are deployed, so the import would fail there.
    ///
    /// ## Example
    /// `import { round } from "../../lib/money"`: add `shared: [lib]` to `deploy.yaml`.
    "import-outside", Error, Waiver::Config, Check::Raised
}

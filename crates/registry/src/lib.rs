//! Batches, bundles, stores and the registry's HTTP client.

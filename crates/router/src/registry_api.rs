//! The registry's batch API, under `/registry/`.

use skillquay_registry::Store;

/// The router mounts these behind the admin token, and reloads after each successful `POST`.
pub fn routes(_store: Store) -> axum::Router {
    axum::Router::new()
}

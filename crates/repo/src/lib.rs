//! Snapshots, skill folders, manifests and tags.

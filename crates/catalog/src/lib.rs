//! The signed index, installing, and the catalog's pages.

//! Keeps long work from holding up calls.

use std::sync::OnceLock;

/// Parsing and validating this much takes about a millisecond.
const LARGE_BYTES: usize = 128 << 10;

/// Runs `work` here, while another thread takes over this one's other tasks.
pub(crate) fn aside<T>(work: impl FnOnce() -> T) -> T {
    tokio::task::block_in_place(work)
}

/// For work that grows with a body. Most are so small that handing over would cost more.
pub(crate) fn aside_if_large<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    if bytes < LARGE_BYTES { work() } else { aside(work) }
}

/// Both making the value and waiting for another thread to make it happen aside.
pub(crate) fn made_aside<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| aside(|| cell.get_or_init(make)))
}

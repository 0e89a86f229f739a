//! What is live, where it is stored, and how it changes.
//!
//! A [`Store`] holds immutable entries and bundles, and one [`Head`] that says which entries are live.
//! The functions of [`api`] are the only way to change it. A router offers them over HTTP, to a
//! [`Client`]; an embedded registry calls them directly.

pub mod api;
mod batch;
mod bundle;
mod client;
mod entry;
mod head;
pub mod http;
mod state;
mod store;
pub mod wire;
mod withdrawal;

pub use batch::{Batch, Record, Refusal, RefusalCode};
pub use bundle::Bundle;
pub use client::Client;
pub use entry::{Entry, Id, Live};
pub use head::{Head, Source};
pub use state::State;
pub use store::{REDIS_PREFIX, Stamp, Store, embedded_store_path};
pub use withdrawal::{Withdrawal, Withdrawals};

/// The version of what stores hold and of what the batch API sends.
pub const FORMAT: u32 = 1;

//! Serves what is registered, over HTTP and MCP.
//!
//! Each protocol turns a request into a call and hands it to the gateway. The gateway finds the skill
//! in a snapshot of the registry, applies the controls, and has the engine validate and run it.
//! [`Local`] uses that engine alone, on a skill of the work tree.

mod access;
mod aside;
mod control;
mod engine;
mod error;
mod executable;
mod gateway;
mod http;
pub mod keys;
mod listing;
mod local;
mod mcp;
mod memo;
mod metrics;
mod options;
mod proxy;
mod registry_api;
mod search;
mod serve;
mod shape;
mod slash;
mod snapshot;
mod watch;

pub use skillquay_runner::ErrorCode;

pub use self::error::CallError;
pub use self::local::Local;
pub use self::options::{Options, StoreChoice};
pub use self::search::SearchIndex;
pub use self::serve::{Listener, block_on, serve_http, serve_stdio, start_logging};

//! From commit to router: `ship`, `release`, `deploy`, `rollback`, `status` and `history`.

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

mod fake;
mod faults;
mod formats;
mod lifecycle;
mod preview;
mod reconcile;
mod register;
mod release;
mod rollback;
mod slack;
mod stores;
mod team;

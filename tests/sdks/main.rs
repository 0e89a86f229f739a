//! `skillquay codegen`: its files, and each SDK under its real toolchain.

mod calls;
mod cases;
mod exports;
mod files;
mod python;
mod rust;
#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;
mod typescript;

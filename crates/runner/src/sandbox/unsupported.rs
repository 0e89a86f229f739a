//! Stands in for the sandbox on systems that have none. Its types have no values.

use std::io;
use std::path::Path;

use anyhow::Result;
use skillquay_model::Failure;
use tokio::process::Command;

use crate::Options;
use crate::launch::Launch;
use crate::process::Process;
use crate::runtime::Runtime;

pub enum Sandbox {}

impl Sandbox {
    pub fn detect(_: &Options) -> Result<Self, Failure> {
        let message = "handlers cannot be sandboxed here: the sandbox needs Linux on x86-64 or ARM64";
        Err(Failure::new(message, "pass `--no-sandbox` to run them with all of your own rights"))
    }

    pub fn check_runtime(&self, _: &Runtime) -> Result<(), Failure> {
        match *self {}
    }

    pub fn confine(&self, _: &mut Command, _: &Launch, _: &Path, _: &Path) -> Result<Watch> {
        match *self {}
    }
}

pub enum Watch {}

impl Watch {
    pub fn begin(&mut self, _: &Process) -> io::Result<()> {
        match *self {}
    }

    pub fn forget_refusal(&self) {
        match *self {}
    }

    pub fn explain(&self, _: &str) -> Option<String> {
        match *self {}
    }
}

//! Runs Python and JavaScript handlers in warm, sandboxed processes.

// Some of what a worker is started with is read only by the sandbox.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

pub mod cases;
mod dependencies;
mod error;
mod launch;
mod modules;
mod options;
mod output;
mod pace;
mod pool;
mod process;
mod runtime;
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "sandbox/unsupported.rs"
)]
mod sandbox;
pub mod scaffold;
mod secrets;
mod session;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use bytes::Bytes;
use serde::Serialize;
use skillquay_model::{Failure, Spec};
use skillquay_registry::Bundle;
use tokio::sync::OnceCell;

use crate::dependencies::Installer;
use crate::launch::Launch;
use crate::pool::{Lane, Pool};
use crate::runtime::Runtimes;
use crate::session::Session;

pub use error::{CallError, ErrorCode};
pub use options::Options;
pub use secrets::Secrets;

/// How long a call may run where the skill sets no `runtime.timeout_ms`.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// What a handler's `ctx` parameter receives.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct CallContext<'a> {
    pub trace_id: &'a str,
    pub time_zone: Option<&'a str>,
    pub caller: &'a str,
}

/// Whether this machine has an interpreter for the skill's handler, if it needs one. Nothing is installed.
pub async fn check_runtime(spec: &Spec) -> Result<()> {
    let Some(handler) = spec.hosted_handler() else { return Ok(()) };
    let folder = tempfile::tempdir()?;
    let session = Session::open(&Options { sandbox: false, ..Options::new(folder.path()) })?;
    Runtimes::default().find(handler.language, &spec.runtime, &session).await.map(drop)
}

/// One version of a skill, ready for calls. Its workers and files go when it is dropped.
pub struct Program {
    lane: Arc<Lane>,
}

impl Program {
    /// `input` must be valid JSON; the output is unchecked. The skill's timeout is applied here.
    /// The future may be dropped at any time.
    pub async fn call(&self, input: &[u8], context: &CallContext<'_>) -> Result<Bytes, CallError> {
        let context = self.lane.launch.takes_context().then_some(context);
        self.lane.call(worker::call_frame(input, context)).await
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        self.lane.close();
    }
}

pub struct Runner {
    options: Options,
    pool: Arc<Pool>,
    session: OnceCell<Arc<Session>>,
    runtimes: Runtimes,
    installer: Installer,
}

impl Runner {
    /// Starts nothing and writes nothing, so a router with no handlers needs no sandbox or runtime.
    pub fn new(mut options: Options) -> Result<Self> {
        options.work_dir = std::path::absolute(&options.work_dir)?;
        Ok(Self {
            pool: Arc::new(Pool::new(&options)),
            session: OnceCell::new(),
            runtimes: Runtimes::default(),
            installer: Installer::new(options.work_dir.join("packages")),
            options,
        })
    }

    /// Checks the sandbox, the runtime and the secrets, and installs dependencies. The bundle is
    /// unpacked by the first call, so this takes microseconds for all but the first skill of a kind.
    pub async fn prepare(&self, spec: &Spec, bundle: &Bundle) -> Result<Program> {
        let Self { options, pool, session, runtimes, installer } = self;
        let handler = spec.hosted_handler().ok_or_else(|| {
            let message = format!("`{}` has no Python, JavaScript or TypeScript handler", spec.name);
            Failure::new(message, "add a handler, or an `endpoint` where the skill is served")
        })?;
        let environment = launch::environment(spec, &options.secrets.values)?;
        let session = session.get_or_try_init(|| async { Session::open(options).map(Arc::new) }).await?;
        let runtime = runtimes.find(handler.language, &spec.runtime, session).await?;
        let packages = installer
            .install(&runtime, &spec.dependencies)
            .await
            .with_context(|| format!("cannot install the dependencies of `{}`", spec.name))?;
        let launch = Launch::new(spec, handler, bundle, environment, runtime, packages, session);
        Ok(Program { lane: Arc::new(Lane::new(launch, Arc::clone(pool))) })
    }

    /// How many worker processes there are.
    pub fn workers(&self) -> usize {
        self.pool.workers()
    }

    /// Lets running calls finish, then ends every worker.
    pub async fn shutdown(&self) {
        self.pool.drain().await;
    }
}

//! Starting and stopping.

use std::io::IsTerminal;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::serve::ListenerExt;
use skillquay_model::Failure;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::engine::Engine;
use crate::gateway::Gateway;
use crate::watch::Watcher;
use crate::{Options, StoreChoice, access, http, mcp};

/// How long running calls have to finish after a signal.
const GRACE: Duration = Duration::from_secs(30);

/// Where and for whom the router listens.
pub struct Listener {
    /// `HOST:PORT`, or a port on loopback.
    pub address: String,
    /// The web origins, beside those on loopback, whose pages may use MCP.
    pub origins: Vec<String>,
}

/// Sends the log to stderr. Libraries are left out, since they log URLs and message bodies.
pub fn start_logging(as_json: bool, each_call: bool) {
    let ours = Targets::new().with_target("skillquay", if each_call { Level::DEBUG } else { Level::INFO });
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false);
    let layer = match (as_json, std::io::stderr().is_terminal()) {
        (true, _) => layer.json().flatten_event(true).boxed(),
        (false, true) => layer.without_time().boxed(),
        (false, false) => layer.boxed(),
    };
    tracing_subscriber::registry().with(layer).with(ours).init();
}

/// Runs `work` on half of the cores. The workers need the rest, and idle threads cost wake-ups.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    let result = runtime.block_on(work);
    // A read of stdin cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_millis(500));
    result
}

async fn open(options: &Options, store: &StoreChoice) -> Result<Arc<Gateway>> {
    let opened = store.open(&options.root).await?;
    let watcher = Watcher::start(opened, Engine::new(options, store.file(), false)?).await?;
    let snapshot = watcher.snapshot.load_full();
    match snapshot.families.len() {
        0 => tracing::info!("no skill is registered yet; `skillquay ship` registers them, with no restart"),
        skills => tracing::info!(revision = snapshot.revision, skills, "loaded the registry"),
    }
    if !options.sandbox {
        tracing::warn!("the sandbox is off: handlers can do whatever this process can");
    }
    Ok(Arc::new(Gateway::new(watcher)))
}

/// Serves until SIGINT or SIGTERM, then lets running calls finish.
pub async fn serve_http(options: &Options, store: &StoreChoice, listener: Listener) -> Result<()> {
    let socket = bind(&listener.address).await?;
    let token = access::admin_token(&skillquay_repo::state_dir(&options.root)?)?;
    let gateway = open(options, store).await?;
    let (stop, mut stopping) = watch::channel(false);
    let routes = http::routes(gateway.clone(), &token, listener.origins, stopping.clone());
    let signal = signal()?;
    tracing::info!("listening on http://{}", socket.local_addr()?);
    let socket = socket.tap_io(|stream| drop(stream.set_nodelay(true)));
    let server = axum::serve(socket, routes.into_make_service())
        .with_graceful_shutdown(async move { drop(stopping.changed().await) });
    // On the runtime's own threads, a new connection needs no hand-over.
    let server = tokio::spawn(server.into_future());
    signal.await;
    tracing::info!("finishing the running calls");
    stop.send_replace(true);
    let drained = async {
        let _ = server.await;
        gateway.watcher.engine.runner.shutdown().await;
    };
    tokio::select! {
        () = drained => {}
        () = tokio::time::sleep(GRACE) => tracing::warn!("stopping with calls still running"),
        () = self::signal()? => {}
    }
    Ok(())
}

/// Serves MCP on stdin and stdout, until stdin ends.
pub async fn serve_stdio(options: &Options, store: &StoreChoice) -> Result<()> {
    let gateway = open(options, store).await?;
    let result = tokio::select! {
        result = mcp::serve_stdio(gateway.clone()) => result,
        () = signal()? => Ok(()),
    };
    let _ = tokio::time::timeout(GRACE, gateway.watcher.engine.runner.shutdown()).await;
    result
}

async fn bind(address: &str) -> Result<TcpListener, Failure> {
    let address =
        address.parse::<u16>().map_or_else(|_| address.to_owned(), |port| format!("127.0.0.1:{port}"));
    TcpListener::bind(&address).await.map_err(|error| {
        Failure::new(
            format!("cannot listen on `{address}`: {error}"),
            "pass a free `HOST:PORT` to `--listen`",
        )
    })
}

/// The handlers are installed at once, so a signal that comes before the first poll is not lost.
#[cfg(unix)]
fn signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn signal() -> Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

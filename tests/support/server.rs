//! A real router and a real Redis, each on a free loopback port and stopped when dropped.
//!
//! Include it beside `mod support;` with `#[path = "support/server.rs"] mod server;`.

// Each test binary uses its own part of this module.
#![allow(dead_code)]

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use reqwest::Method;
use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::support::Scratch;

/// Waits for something that another process does in its own time.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !has_happened() {
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    #[track_caller]
    pub fn of(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Self { status, headers, text: response.text().unwrap() }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Asserts success, and returns the body.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text);
        self.json()
    }

    /// Asserts the status and the error's code, and returns its message.
    #[track_caller]
    pub fn fails(&self, status: u16, code: &str) -> String {
        let error = &self.json()["error"];
        assert_eq!((self.status, error["code"].as_str()), (status, Some(code)), "{}", self.text);
        error["message"].as_str().unwrap().to_owned()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }
}

/// `skillquay serve`, in a scratch repository.
pub struct Server {
    /// `http://127.0.0.1:PORT`.
    pub url: String,
    /// The admin token.
    pub token: String,
    pub client: Client,
    pub child: Child,
    log: Arc<Mutex<String>>,
}

impl Server {
    /// Serves the repository's `local` registry, unless `args` hold `--env` or `--store`.
    #[track_caller]
    pub fn start(scratch: &Scratch, args: &[&str]) -> Self {
        let token = format!("admin-{:032x}", fastrand::u128(..));
        let mut command = scratch.command(&["serve"]);
        Self::spawn(command.args(args).env("SKILLQUAY_TOKEN", &token), token.clone())
    }

    /// Runs a `serve` command of the caller's own making, and waits until it listens.
    #[track_caller]
    pub fn spawn(command: &mut Command, token: String) -> Self {
        let mut child = command.args(["--listen", "127.0.0.1:0"]).stderr(Stdio::piped()).spawn().unwrap();
        let log = Arc::new(Mutex::new(String::new()));
        let (stderr, written) = (BufReader::new(child.stderr.take().unwrap()), log.clone());
        let reader = std::thread::spawn(move || {
            stderr.lines().map_while(Result::ok).for_each(|line| *written.lock().unwrap() += &(line + "\n"));
        });
        let client = skillquay_registry::http::blocking_client().tls_certs_only([]).no_proxy();
        let client = client.timeout(Duration::from_secs(120)).build().unwrap();
        let mut server = Self { url: String::new(), token, client, child, log };
        eventually("the router to listen", || reader.is_finished() || server.log().contains("listening on "));
        let log = server.log();
        let Some((_, rest)) = log.split_once("listening on ") else { panic!("the router stopped:\n{log}") };
        server.url = rest.split(['"', ' ', '\n']).next().unwrap().to_owned();
        server
    }

    /// What the router has written to stderr so far.
    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// A request that carries no credentials.
    pub fn anonymous(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("{}{path}", self.url))
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Reply {
        Reply::of(self.anonymous(Method::GET, path).bearer_auth(&self.token))
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.anonymous(Method::POST, path).bearer_auth(&self.token)
    }

    /// A call of `weather` or `weather@1`, to which headers can be added.
    pub fn request(&self, skill: &str, input: &Value) -> RequestBuilder {
        self.post(&format!("/skills/{skill}/execute")).json(input)
    }

    #[track_caller]
    pub fn call(&self, skill: &str, input: &Value) -> Reply {
        Reply::of(self.request(skill, input))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("the router's log:\n{}", self.log());
        }
    }
}

/// An empty `redis-server` that saves nothing.
pub struct Redis {
    /// `redis://127.0.0.1:PORT`.
    pub url: String,
    child: Child,
    _folder: tempfile::TempDir,
}

impl Redis {
    #[track_caller]
    pub fn start() -> Self {
        // Redis cannot choose its own port, and another test may take the one that was found free.
        (0..5).find_map(|_| Self::try_start()).expect("`redis-server` stops as soon as it starts")
    }

    fn try_start() -> Option<Self> {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("redis.log");
        let child = Command::new("redis-server")
            .args(["--bind", "127.0.0.1", "--port", &port, "--save", "", "--logfile", "redis.log"])
            .current_dir(folder.path())
            .spawn()
            .expect("`redis-server` must be on PATH");
        let mut redis = Self { url: format!("redis://127.0.0.1:{port}"), child, _folder: folder };
        let is_ready = || std::fs::read_to_string(&log).is_ok_and(|log| log.contains("Ready to accept"));
        eventually("Redis to start", || is_ready() || redis.child.try_wait().unwrap().is_some());
        is_ready().then_some(redis)
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

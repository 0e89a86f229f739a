//! A service on loopback that stands behind `endpoint` skills.
//!
//! It answers `{"call": N}`, unless the input gives a `status`, a `body` or a `header`, or the test
//! has set a status. It waits before it answers for as long as the test holds it.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use crate::server::eventually;
use crate::support::Scratch;

#[derive(Clone)]
pub struct Received {
    pub path: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
}

#[derive(Default)]
pub struct State {
    pub received: Vec<Received>,
    pub connections: usize,
    pub is_held: bool,
    /// By path.
    pub statuses: HashMap<String, u64>,
}

#[derive(Clone)]
pub struct Upstream {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Upstream {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let upstream =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let shared = upstream.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().map_while(Result::ok) {
                shared.state().connections += 1;
                let (shared, mut stream) = (shared.clone(), BufReader::new(stream));
                std::thread::spawn(move || while shared.answer(&mut stream).is_some() {});
            }
        });
        upstream
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn calls(&self) -> usize {
        self.state().received.len()
    }

    pub fn last(&self) -> Received {
        self.state().received.last().unwrap().clone()
    }

    /// Adds a skill that is served at `/NAME`. `fields` are more of its manifest, or replace a part.
    pub fn skill(&self, scratch: &Scratch, name: &str, fields: Value) {
        let mut manifest = json!({
            "name": name,
            "description": "Passes its input to a service.",
            "endpoint": format!("{}/{name}", self.url),
            "input": {"type": "object"},
            "output": {"type": "object", "properties": {"call": {"type": "integer"}}},
        });
        manifest.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        scratch.write(&format!("skills/{name}/skill.json"), manifest.to_string());
    }

    fn answer(&self, stream: &mut BufReader<TcpStream>) -> Option<()> {
        let mut lines = stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let path = lines.next()?.split(' ').nth(1)?.to_owned();
        let header =
            |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
        let headers: HashMap<_, _> = lines.filter_map(header).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        stream.read_exact(&mut body).ok()?;
        let input: Value = serde_json::from_slice(&body).unwrap_or_default();
        let (call, set_status) = {
            let mut state = self.state();
            state.received.push(Received { path: path.clone(), headers });
            (state.received.len(), state.statuses.get(&path).copied())
        };
        eventually("the test to let go", || !self.state().is_held);
        let status = set_status.or(input["status"].as_u64()).unwrap_or(200);
        let body = input["body"].as_str().map_or_else(|| json!({ "call": call }).to_string(), str::to_owned);
        let header = input["header"].as_str().unwrap_or("Content-Type: application/json");
        let reply =
            format!("HTTP/1.1 {status} X\r\n{header}\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        stream.get_mut().write_all(reply.as_bytes()).ok()
    }
}

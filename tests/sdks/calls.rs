//! The calls that every client makes, to a real router and to a fake one that misbehaves.
//!
//! A program in `programs/` gets the router's URL, its token and the fake's URL, and prints one
//! line of JSON for each call.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::cases::write_skill;
use crate::server::Server;
use crate::support::{Outcome, Scratch};

const ECHO: &str = "def execute(ctx, **given):\n    return {**given, \"zone\": ctx.time_zone}\n";

/// The first step of each request's path, and its idempotency key.
type Requests = Arc<Mutex<Vec<(String, String)>>>;

pub fn write_skills(scratch: &Scratch) {
    let schema = json!({
        "type": "object",
        "properties": {
            "someText": {"type": "string", "minLength": 1},
            "count": {"type": "integer", "format": "int64"},
            "note": {"type": ["string", "null"]},
            "weights": {"type": "array", "items": {"type": ["number", "null"]}},
            "limit": {"type": "integer", "default": 10},
        },
        "required": ["someText"],
    });
    for (name, sensitive) in [("echo", false), ("wipe", true)] {
        let manifest = json!({"input": schema, "output": schema, "sensitive": sensitive, "timezone_aware": true, "version": "2.1.0"});
        write_skill(scratch, name, manifest);
        scratch.write(&format!("skills/{name}/handler.py"), ECHO);
    }
}

fn answer(mut stream: TcpStream, requests: &Requests) {
    let mut reader = BufReader::new(stream.try_clone().unwrap());
    let head: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header =
        |name: &str| head.iter().find_map(|line| Some(line.to_lowercase().strip_prefix(name)?.to_owned()));
    let Some(length) = header("content-length: ") else { return };
    reader.read_exact(&mut vec![0; length.parse().unwrap()]).unwrap();
    let fault = head[0].split('/').nth(1).unwrap();
    let attempts = {
        let mut requests = requests.lock().unwrap();
        requests.push((fault.to_owned(), header("x-idempotency-key: ").unwrap()));
        requests.iter().filter(|(other, _)| other == fault).count()
    };
    let error = |code, retryable| {
        json!({"error": {"code": code, "message": "no", "retryable": retryable}}).to_string()
    };
    let (status, extra, body) = match fault {
        "flaky" if attempts > 2 => (200, "", json!({"someText": "at last"}).to_string()),
        "flaky" | "down" => (503, "Retry-After: 0\r\n", error("provider_unavailable", true)),
        "busy" => (429, "Retry-After: 3600\r\n", error("rate_limit_exceeded", true)),
        "broken" => (503, "", error("skill_error", false)),
        "moved" => (307, "Location: /flaky/\r\n", "<html>".to_owned()),
        // It waits until the client hangs up.
        _ => return drop(reader.read(&mut [0])),
    };
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status} X\r\n{extra}Content-Length: {length}\r\nConnection: close\r\n\r\n{body}"
    )
    .unwrap();
}

#[track_caller]
pub fn assert_calls_work(program: &mut Command) {
    let scratch = Scratch::new();
    write_skills(&scratch);
    scratch.run(&["ship"]).exits(0);
    let router = Server::start(&scratch, &[]);
    let (listener, requests) = (TcpListener::bind("127.0.0.1:0").unwrap(), Requests::default());
    let (fake, seen) = (format!("http://{}", listener.local_addr().unwrap()), requests.clone());
    std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| answer(stream, &seen)));

    let printed =
        Outcome::of(program.args([&router.url, &router.token, &fake]).env("NO_PROXY", "127.0.0.1")).exits(0);
    let results: Vec<Value> =
        printed.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let expected = [
        json!({"someText": "天气", "count": 9007199254740993u64, "note": null, "zone": "Europe/Oslo"}),
        json!(["validation_error", 400]),
        json!(["auth_error", 401]),
        json!(["confirmation_required", 428]),
        json!({"someText": "all", "zone": "UTC"}),
        json!({"someText": "at last"}),
        json!(["provider_unavailable", 503]),
        json!(["rate_limit_exceeded", 429]),
        json!(["skill_error", 503]),
        json!(["unexpected_response", 307]),
        json!(["timeout", null]),
    ];
    assert_eq!(results, expected);

    let mut requests = requests.lock().unwrap().clone();
    requests.retain(|(fault, _)| fault != "silent");
    let faults: Vec<_> = requests.iter().map(|(fault, _)| fault.as_str()).collect();
    assert_eq!(faults, ["flaky", "flaky", "flaky", "down", "down", "down", "busy", "broken", "moved"]);
    let keys: Vec<_> = requests.iter().map(|(_, key)| key).collect();
    assert!(
        keys[0] == keys[1] && keys[1] == keys[2] && keys[2] != keys[3],
        "one key for each call: {keys:?}"
    );
}

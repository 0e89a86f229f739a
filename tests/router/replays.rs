//! Idempotency keys.

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::server::{Reply, Server, eventually};
use crate::support::Scratch;
use crate::upstream::Upstream;
use crate::{key, serve};

fn start() -> (Scratch, Upstream, Server) {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    upstream.skill(&scratch, "order", json!({}));
    upstream.skill(&scratch, "refund", json!({}));
    let server = serve(&scratch, &[]);
    (scratch, upstream, server)
}

fn order(server: &Server, key: &str, input: &Value) -> Reply {
    Reply::of(server.request("order", input).header("X-Idempotency-Key", key))
}

#[test]
fn a_key_belongs_to_one_caller_skill_and_input() {
    let (scratch, _upstream, server) = start();
    let input = json!({"item": "tea"});
    let (first, second) = (order(&server, "k", &input), order(&server, "k", &input));
    assert_eq!((first.ok(), first.header("x-idempotent-replay")), (json!({"call": 1}), None));
    assert_eq!((second.ok(), second.header("x-idempotent-replay")), (json!({"call": 1}), Some("true")));
    assert!(
        order(&server, "k", &json!({"item": "ink"})).fails(400, "validation_error").contains("another input")
    );

    assert_eq!(Reply::of(server.request("order", &input).header("Idempotency-Key", "k")).ok()["call"], 1);

    let keyed = |skill| server.request(skill, &input).header("X-Idempotency-Key", "k");
    assert_eq!(Reply::of(keyed("refund")).ok()["call"], 2);
    assert_eq!(Reply::of(keyed("order").header("X-Skill-Key", key(&scratch, &["other"]))).ok()["call"], 3);
}

#[test]
fn only_an_error_that_is_final_is_replayed() {
    let (_scratch, upstream, server) = start();
    for (status, calls) in [(500, 1), (500, 1), (503, 2), (503, 3)] {
        assert_eq!(order(&server, &status.to_string(), &json!({ "status": status })).status, status);
        assert_eq!(upstream.calls(), calls);
    }
}

#[test]
fn duplicates_wait_for_a_first_call_whose_caller_has_gone() {
    let (_scratch, upstream, server) = start();
    upstream.state().is_held = true;
    let mut impatient = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    let headers = format!("Host: router\r\nX-Skill-Key: {}\r\nX-Idempotency-Key: k\r\n", server.token);
    write!(impatient, "POST /skills/order/execute HTTP/1.1\r\n{headers}\r\n").unwrap();
    eventually("the first call", || upstream.calls() == 1);
    drop(impatient);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(order(&server, "k", &json!({})).ok(), json!({"call": 1})));
        }
        // This is refused only while the key is still claimed.
        order(&server, "k", &json!({"other": 1})).fails(400, "validation_error");
        upstream.state().is_held = false;
    });
    assert_eq!(upstream.calls(), 1);
}

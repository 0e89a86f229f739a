//! The admin token, caller keys and confirmations.

use reqwest::Method;
use serde_json::{Value, json};

use crate::server::{Reply, Server, eventually};
use crate::support::Scratch;
use crate::upstream::Upstream;
use crate::{key, serve};

fn call_as(server: &Server, key: &str, skill: &str) -> Reply {
    Reply::of(server.anonymous(Method::POST, &format!("/skills/{skill}/execute")).header("X-Skill-Key", key))
}

#[test]
fn everything_but_the_health_check_needs_a_key() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    let reads = [
        "/skills",
        "/skills/a",
        "/skills/a/files/b",
        "/summary",
        "/commands",
        "/openapi.json",
        "/metrics",
        "/registry/state",
        "/x",
    ];
    let writes = ["/skills/a/execute", "/commands", "/mcp", "/registry/batch"];
    for (method, path) in
        reads.map(|path| (Method::GET, path)).into_iter().chain(writes.map(|path| (Method::POST, path)))
    {
        let reply = Reply::of(server.anonymous(method.clone(), path));
        reply.fails(401, "auth_error");
        assert_eq!(reply.header("www-authenticate"), Some("Bearer"));
        Reply::of(server.anonymous(method, path).bearer_auth("wrong")).fails(401, "auth_error");
    }
}

#[test]
fn a_generated_token_is_private_and_lasts() {
    let scratch = Scratch::new();
    let start = || Server::spawn(&mut scratch.command(&["serve"]), String::new());
    let log = start().log();
    let mut server = start();
    server.token = scratch.read(".skillquay/token").trim().to_owned();
    server.get("/skills").ok();
    assert!(!log.contains(&server.token));
    assert_eq!(scratch.git(&["status", "--short"]), "");
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(scratch.root.join(".skillquay/token").metadata().unwrap().mode() & 0o777, 0o600);
    }
    let mut empty = scratch.command(&["serve", "--listen", "0"]);
    crate::support::Outcome::of(empty.env("SKILLQUAY_TOKEN", "")).exits(2).says("SKILLQUAY_TOKEN");
}

#[test]
fn a_key_reaches_only_what_it_was_granted() {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    upstream.skill(&scratch, "geo_code", json!({}));
    upstream.skill(&scratch, "geo_here", json!({"scope": ["location:read", "network:127.0.0.1"]}));
    upstream.skill(&scratch, "quote", json!({"tags": ["finance"]}));
    let server = serve(&scratch, &[]);
    let statuses =
        |key: &str| ["geo_code", "geo_here", "quote"].map(|skill| call_as(&server, key, skill).status);
    let get = |key: &str, path| Reply::of(server.anonymous(Method::GET, path).bearer_auth(key));

    let (open, tagged) = (key(&scratch, &["open"]), key(&scratch, &["tagged", "--tag", "finance"]));
    let mapper = key(&scratch, &["mapper", "--skill", "geo_*", "--permission", "location:read,metrics:read"]);
    assert_eq!(
        [statuses(&open), statuses(&tagged), statuses(&mapper)],
        [[200, 403, 200], [403, 403, 200], [200, 200, 403]]
    );
    assert!(call_as(&server, &open, "geo_here").fails(403, "forbidden").contains("`location:read`"));

    for path in ["/skills", "/skills?q=service", "/summary", "/commands", "/openapi.json"] {
        let text = get(&tagged, path).text;
        assert!(text.contains("quote") && !text.contains("geo_"), "{path}: {text}");
    }
    for path in ["/skills/geo_code", "/metrics", "/registry/state"] {
        get(&tagged, path).fails(403, "forbidden");
    }
    assert_eq!(get(&mapper, "/metrics").status, 200);
    Reply::of(server.anonymous(Method::POST, "/registry/batch").bearer_auth(&open)).fails(403, "forbidden");

    for file in std::fs::read_dir(scratch.root.join(".skillquay")).unwrap() {
        let stored = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&stored).contains(&open));
    }
    scratch.run(&["keys", "create", "open"]).exits(1).says("already a key");
    scratch.run(&["keys", "create", "admin"]).exits(2).says("reserved");
    scratch.run(&["keys", "revoke", "open"]).exits(0);
    eventually("the key to be refused", || call_as(&server, &open, "quote").status == 401);
    let listed = scratch.report(&["keys", "list"]);
    assert_eq!(
        listed["keys"][1],
        json!({"name": "tagged", "skills": [], "tags": ["finance"], "permissions": []})
    );
}

#[test]
fn a_confirmation_is_good_for_one_call_by_one_caller() {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    upstream.skill(&scratch, "pay", json!({"sensitive": true}));
    upstream.skill(&scratch, "erase", json!({"sensitive": true}));
    let server = serve(&scratch, &[]);
    let other = key(&scratch, &["other"]);
    let input = json!({"to": "a", "sum": 1});

    let asked = server.call("pay", &input);
    asked.fails(428, "confirmation_required");
    let token = asked.json()["error"]["confirmation"].as_str().unwrap().to_owned();
    let confirmed = |skill, input: &Value| server.request(skill, input).header("X-Skill-Confirm", &token);
    for request in [
        confirmed("pay", &json!({"to": "a", "sum": 2})),
        confirmed("erase", &input),
        confirmed("pay", &input).header("X-Skill-Key", &other),
        server.request("pay", &input).header("X-Skill-Confirm", "true"),
        server.post("/commands").body("/erase"),
    ] {
        Reply::of(request).fails(428, "confirmation_required");
    }
    assert_eq!(upstream.calls(), 0);

    let approved =
        || Reply::of(confirmed("pay", &json!({"sum": 1, "to": "a"})).header("X-Idempotency-Key", "k"));
    assert_eq!([approved().ok(), approved().ok()], [json!({"call": 1}), json!({"call": 1})]);
    Reply::of(confirmed("pay", &input)).fails(428, "confirmation_required");
}

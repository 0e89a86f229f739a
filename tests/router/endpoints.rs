//! Proxied skills, and the secrets that reach them.

use serde_json::{Value, json};

use crate::server::{Reply, eventually};
use crate::support::Scratch;
use crate::upstream::Upstream;
use crate::{env_file, serve};

#[test]
fn an_endpoint_gets_its_credentials_and_context_over_one_connection() {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    let auth = |kind| json!({"type": kind, "env_var": "SERVICE_KEY"});
    upstream.skill(
        &scratch,
        "bearer",
        json!({"auth": auth("bearer"), "endpoint": "${BASE}/v1", "timezone_aware": true}),
    );
    upstream.skill(&scratch, "keyed", json!({"auth": auth("api_key")}));
    upstream.skill(&scratch, "basic", json!({"auth": auth("basic")}));
    let secrets = env_file(&scratch, &format!("BASE={}\nSERVICE_KEY=a:b\n", upstream.url));
    let server = serve(&scratch, &["--env-file", &secrets]);
    let call = |name| {
        let request = server.request(name, &json!({})).header("X-Agent-Trace-ID", "t-1");
        Reply::of(request.header("X-Agent-Timezone", "Europe/Oslo")).ok();
        upstream.last()
    };

    let received = call("bearer");
    assert_eq!(received.path, "/v1");
    let sent = ["authorization", "x-agent-skill-id", "x-agent-trace-id"].map(|name| &received.headers[name]);
    assert_eq!(sent, ["Bearer a:b", "bearer", "t-1"]);
    let context: Value = serde_json::from_str(&received.headers["x-agent-context"]).unwrap();
    assert_eq!(context, json!({"trace_id": "t-1", "time_zone": "Europe/Oslo", "caller": "admin"}));

    let headers = call("keyed").headers;
    assert_eq!(headers["x-api-key"], "a:b");
    assert!(!headers.values().any(|value| value.contains(&server.token) || value.contains("Oslo")));
    assert_eq!(call("basic").headers["authorization"], "Basic YTpi");
    // A slow machine may pause for longer than an idle connection is kept, but not every time.
    assert!(upstream.state().connections < 3);
}

#[test]
fn a_failure_of_the_endpoint_gets_its_class() {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    upstream.skill(&scratch, "relay", json!({}));
    upstream.skill(&scratch, "hasty", json!({"runtime": {"timeout_ms": 50}}));
    let server = serve(&scratch, &[]);
    let call = |input| server.call("relay", &input);

    call(json!({"status": 500})).fails(500, "skill_error");
    call(json!({"status": 401})).fails(500, "skill_error");
    call(json!({"status": 503})).fails(503, "provider_unavailable");
    call(json!({"body": "<html>"})).fails(502, "invalid_output");
    call(json!({"body": r#"{"call": "one"}"#})).fails(502, "invalid_output");
    let own = json!({"error": {"code": "not_found", "message": "no such city"}}).to_string();
    assert_eq!(call(json!({"status": 404, "body": own})).fails(404, "not_found"), "no such city");
    let limited = call(json!({"status": 429, "header": "Retry-After: 7"}));
    assert_eq!((limited.status, limited.header("retry-after")), (429, Some("7")));

    let moved = call(json!({"status": 307, "header": format!("Location: {}/moved", upstream.url)}));
    assert!(moved.fails(500, "skill_error").contains("redirect"));
    assert_eq!(upstream.last().path, "/relay");

    upstream.state().is_held = true;
    server.call("hasty", &json!({})).fails(504, "timeout");
    upstream.state().is_held = false;
}

#[test]
fn a_secret_reaches_no_error_listing_or_log() {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    let secret = format!("s{:032x}", fastrand::u128(..)).repeat(4);
    upstream.skill(
        &scratch,
        "relay",
        json!({"endpoint": format!("{}/relay?key=${{SERVICE_KEY}}", upstream.url)}),
    );
    upstream.skill(&scratch, "needy", json!({"auth": {"type": "bearer", "env_var": "PATH"}}));
    let secrets = env_file(&scratch, &format!("SERVICE_KEY={secret}\n"));
    let server = serve(&scratch, &["--env-file", &secrets, "--log-calls", "--log-format", "json"]);

    let mut said = String::new();
    for (status, body) in
        [(500, secret.clone()), (200, secret.clone()), (200, json!({ "call": secret }).to_string())]
    {
        let reply = server.call("relay", &json!({"status": status, "body": body}));
        assert!(reply.text.contains("${SERVICE_KEY}"), "{}", reply.text);
        said += &reply.text;
    }
    assert!(upstream.last().path.ends_with(&secret));
    for path in [
        "/skills",
        "/skills/relay",
        "/skills/relay/files/skill.json",
        "/summary",
        "/openapi.json",
        "/metrics",
    ] {
        said += &server.get(path).text;
    }
    // The router's own environment has a `PATH`, which is not the skill's to use.
    let message = server.call("needy", &json!({})).fails(503, "provider_unavailable");
    assert!(message.contains("`PATH`") && message.contains("--env-file"), "{message}");

    eventually("the last call to be logged", || server.log().contains("needy"));
    let last: Value = serde_json::from_str(server.log().lines().last().unwrap()).unwrap();
    assert_eq!((&last["skill"], &last["code"]), (&json!("needy"), &json!("provider_unavailable")));
    said += &server.log();
    assert!(
        ![&secret[..16], &server.token, &upstream.url].iter().any(|hidden| said.contains(hidden)),
        "{said}"
    );
}

//! Rates, breakers, fallbacks and queues.

use serde_json::json;

use crate::server::{Redis, Reply, Server, eventually};
use crate::support::Scratch;
use crate::upstream::Upstream;
use crate::{key, limit, serve, ship};

#[test]
fn a_rate_holds_for_one_skill_and_across_deploys() {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    upstream.skill(&scratch, "scarce", json!({}));
    limit(&scratch, "{'*': {rate: 2/h}}");
    let server = serve(&scratch, &[]);

    server.call("scarce", &json!([])).fails(400, "validation_error");
    assert_eq!([(); 3].map(|()| server.call("scarce", &json!({})).status), [200, 200, 429]);
    upstream.skill(&scratch, "scarce", json!({"description": "Has changed a little."}));
    upstream.skill(&scratch, "other", json!({}));
    ship(&scratch);
    server.call("other", &json!({})).ok();

    let refused = server.call("scarce", &json!({}));
    refused.fails(429, "rate_limit_exceeded");
    assert_eq!(refused.json()["error"]["retryable"], true);
    assert!((1..=1800).contains(&refused.header("retry-after").unwrap().parse().unwrap()));
}

#[test]
fn a_breaker_opens_and_a_probe_closes_it() {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    upstream.skill(&scratch, "broken", json!({}));
    upstream.skill(&scratch, "flaky", json!({}));
    limit(
        &scratch,
        "{broken: {breaker: {within: 1h, open: 1h}}, flaky: {breaker: {failures: 1, open: 200ms}}}",
    );
    let server = serve(&scratch, &[]);

    for status in [400, 400, 500, 500, 500, 500, 500] {
        assert_eq!(server.call("broken", &json!({ "status": status })).status, status);
    }
    let refused = server.call("broken", &json!({}));
    assert!(refused.fails(503, "provider_unavailable").contains("breaker"));
    assert!(refused.header("retry-after").is_some());
    assert_eq!(upstream.calls(), 7);

    let is_open = || server.get("/metrics").text.contains("skillquay_breaker_open{skill=\"flaky\"} 1");
    server.call("flaky", &json!({"status": 500}));
    assert!(is_open());
    eventually("a probe", || server.call("flaky", &json!({})).status == 200);
    assert!(!is_open());
}

#[test]
fn a_fallback_answers_only_where_it_safely_can() {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    for name in ["live", "cached", "risky"] {
        upstream.skill(&scratch, name, json!({}));
    }
    upstream.skill(
        &scratch,
        "strict",
        json!({"output": {"type": "object", "properties": {"call": {"type": "string"}}}}),
    );
    upstream.skill(&scratch, "pay", json!({"sensitive": true}));
    limit(
        &scratch,
        "{live: {fallback: cached}, cached: {fallback: live}, strict: {fallback: cached}, risky: {fallback: pay}}",
    );
    let server = serve(&scratch, &[]);
    upstream.state().statuses.extend(["/live", "/strict", "/risky"].map(|path| (path.to_owned(), 503)));

    let reply = server.call("live", &json!({}));
    assert_eq!((reply.ok(), reply.header("x-skill-fallback")), (json!({"call": 2}), Some("cached")));
    server.call("strict", &json!({})).fails(503, "provider_unavailable");
    server.call("risky", &json!({})).fails(503, "provider_unavailable");
    assert_eq!(upstream.last().path, "/risky");
    // Both fail here, and each names the other.
    server.call("live", &json!({"status": 500})).fails(503, "provider_unavailable");
}

#[test]
fn a_full_queue_refuses_at_once() {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    upstream.skill(&scratch, "slow", json!({}));
    let server = serve(&scratch, &["--max-queue", "1"]);
    upstream.state().is_held = true;
    std::thread::scope(|scope| {
        scope.spawn(|| server.call("slow", &json!({})).ok());
        eventually("the first call", || upstream.calls() == 1);
        assert!(server.call("slow", &json!({})).fails(503, "provider_unavailable").contains("too many"));
        upstream.state().is_held = false;
    });
}

#[test]
fn routers_share_skills_keys_rates_replays_and_confirmations_through_redis() {
    let (scratch, upstream, redis) = (Scratch::new(), Upstream::start(), Redis::start());
    let [first, second] = [(); 2].map(|()| Server::start(&scratch, &["--store", &redis.url]));
    upstream.skill(&scratch, "scarce", json!({}));
    upstream.skill(&scratch, "order", json!({}));
    upstream.skill(&scratch, "pay", json!({"sensitive": true}));
    let shared = json!({"router": first.url, "token": "${TOKEN}", "preview": true, "limits": {"scarce": {"rate": "3/h"}}});
    scratch.write("deploy.yaml", json!({"environments": {"shared": shared}}).to_string()).commit();
    crate::support::Outcome::of(scratch.command(&["deploy", "--env", "shared"]).env("TOKEN", &first.token))
        .exits(0);
    let agent = key(&scratch, &["agent", "--store", &redis.url]);
    let request = |server: &Server, skill| server.request(skill, &json!({})).header("X-Skill-Key", &agent);

    let statuses =
        [&second, &first, &second, &first, &second].map(|server| Reply::of(request(server, "scarce")).status);
    assert_eq!(statuses, [200, 200, 200, 429, 429]);

    let order = |server| Reply::of(request(server, "order").header("X-Idempotency-Key", "k")).ok();
    let orders = std::thread::scope(|scope| {
        [&first, &second].map(|server| scope.spawn(move || order(server))).map(|call| call.join().unwrap())
    });
    assert_eq!(orders, [json!({"call": 4}), json!({"call": 4})]);

    let token =
        Reply::of(request(&first, "pay")).json()["error"]["confirmation"].as_str().unwrap().to_owned();
    let confirm = |server| Reply::of(request(server, "pay").header("X-Skill-Confirm", &token)).status;
    assert_eq!([confirm(&second), confirm(&first)], [200, 428]);

    drop(redis);
    Reply::of(request(&first, "order")).ok();
    Reply::of(request(&first, "scarce")).ok();
    Reply::of(request(&first, "order").header("X-Idempotency-Key", "k")).fails(503, "provider_unavailable");
}

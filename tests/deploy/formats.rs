//! What an earlier Skillquay stored must still open. Never write a fixture again: add one for each new format.

use serde_json::json;
use skillquay_registry::{State, Store, api};

use crate::server::Server;
use crate::support::Scratch;

/// Three deploys, of `clock` 1.0.0 with `review` 1.0.0, `clock` 2.0.0 and `clock` 2.0.1, and then a rollback.
const FORMAT_1: &[u8] = include_bytes!("formats/registry-1.sqlite");

#[test]
fn a_registry_and_its_bundles_of_format_1_are_read() {
    let host = Scratch::without_git();
    host.write("old.sqlite", FORMAT_1);
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let store = Store::sqlite(&host.root.join("old.sqlite")).await.unwrap();
        let state = store.state(&State::default()).await.unwrap();
        let live = Vec::from_iter(state.entries.iter().map(|entry| entry.id().to_string()));
        assert_eq!(live, ["clock@1.0.0", "clock@2.0.0", "review@1.0.0"]);
        assert!(state.limits["clock"].rate.is_some() && state.limits["clock"].breaker.is_some());

        let log = api::history(&store, u64::MAX, 10).await.unwrap();
        assert_eq!((log.len(), log[0].restores, log[0].actor.as_str()), (4, Some(2), "ci"));
        let head = store.head().await.unwrap();
        assert!(head.sources["example.com/acme/skills"].withdrawals.covers(&log[0].removed[0]));

        let bundle = store.bundle(&state.entries[2].bundle).await.unwrap();
        let files = Vec::from_iter(bundle.own_files().map(|(path, file)| (path, file.executable)));
        assert_eq!(files, [("SKILL.md", false), ("scripts/list.sh", true)]);
    });
}

#[test]
fn a_router_serves_a_registry_of_format_1() {
    let host = Scratch::without_git();
    host.write("old.sqlite", FORMAT_1);
    let router = Server::start(&host, &["--store", host.root.join("old.sqlite").to_str().unwrap()]);
    assert_eq!(router.call("clock@1", &json!({})).ok(), "first");
    assert_eq!(router.call("clock", &json!({"zone": "UTC"})).ok(), "second");
    router.call("clock", &json!({})).fails(400, "validation_error");
}

//! The rules of the batch API. SQLite and Redis pass the same tests.

use std::sync::Arc;

use serde_json::json;
use skillquay_model::{File, Spec, Version, sha256_hex};
use skillquay_registry::RefusalCode::{
    self, InvalidBatch, MissingBundle, NotOwner, StaleRevision, VersionConflict,
};
use skillquay_registry::{Batch, Bundle, Entry, State, Store, api};

use crate::server::{Redis, Server, eventually};
use crate::support::Scratch;
use crate::team::{ROUTER, Team};

/// Runs `test` with the URL of an empty store of each kind.
pub fn on_both_stores(test: impl Fn(&str) + Sync) {
    let (folder, redis) = (tempfile::tempdir().unwrap(), Redis::start());
    std::thread::scope(|scope| {
        scope.spawn(|| test(&redis.url));
        test(&format!("sqlite:{}", folder.path().join("store.sqlite").display()));
    });
}

fn with_each_store(test: impl AsyncFn(Store, &str) + Sync) {
    on_both_stores(|url| {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let store = Store::open(url).await.unwrap();
            api::put_bundles(&store, vec![bundle()]).await.unwrap();
            test(store, url).await;
        });
    });
}

fn bundle() -> Vec<u8> {
    Bundle { root: "a".into(), files: vec![File::new("a/SKILL.md", "text")] }.encode().unwrap()
}

fn entry(name: &str, patch: u64, digest: &str) -> Entry {
    let spec = Spec { name: name.to_owned(), ..Spec::default() };
    Entry::new(spec, Version::new(1, 0, patch), digest.to_owned(), sha256_hex(&bundle()))
}

fn batch(base: u64, register: &[Entry], remove: &[Entry]) -> Batch {
    Batch {
        register: register.to_vec(),
        remove: remove.iter().map(Entry::id).collect(),
        ..Batch::new("ours", base)
    }
}

#[test]
fn a_batch_is_safe_to_repeat() {
    with_each_store(async |store, _| {
        let first = batch(0, &[entry("a", 0, "x"), entry("b", 0, "y")], &[]);
        assert_eq!(api::apply(&store, first.clone()).await.unwrap(), 1);
        let before = store.state(&State::default()).await.unwrap();
        assert_eq!(
            api::apply(&store, batch(1, &[entry("a", 1, "z")], &[entry("a", 0, "x")])).await.unwrap(),
            2
        );
        assert_eq!(api::apply(&store, first).await.unwrap(), 1);

        let after = store.state(&before).await.unwrap();
        assert_eq!((after.revision, after.entries[0].id().to_string()), (2, "a@1.0.1".to_owned()));
        assert!(Arc::ptr_eq(&before.entries[1], &after.entries[1]));
        assert_eq!(store.bundle(&after.entries[0].bundle).await.unwrap().root, "a");
        let log = api::history(&store, u64::MAX, 10).await.unwrap();
        assert_eq!(
            Vec::from_iter(log.iter().map(|record| (record.revision, record.added.len()))),
            [(2, 1), (1, 2)]
        );
        let asked = vec![sha256_hex(&bundle()), "other".to_owned()];
        assert_eq!(api::missing_bundles(&store, asked).await.unwrap(), ["other"]);
    });
}

#[test]
fn a_refused_batch_changes_nothing() {
    with_each_store(async |store, _| {
        let (retired, live, new) = (entry("a", 0, "x"), entry("b", 0, "y"), entry("c", 0, "z"));
        api::apply(&store, batch(0, &[retired.clone(), live.clone()], &[])).await.unwrap();
        api::apply(&store, batch(1, &[], &[retired])).await.unwrap();
        let before = store.head().await.unwrap();
        for (mut refused, code) in [
            (batch(1, &[], &[]), StaleRevision),
            (batch(2, &[entry("a", 0, "changed")], &[]), VersionConflict),
            (batch(2, &[entry("b", 1, "second of one major")], &[]), InvalidBatch),
            (batch(2, &[], &[entry("b", 7, "not live")]), InvalidBatch),
            (batch(2, &[Entry { bundle: "none".into(), ..entry("d", 0, "w") }], &[]), MissingBundle),
            (Batch { source: "theirs".into(), ..batch(2, &[], &[live]) }, NotOwner),
            (Batch { source: "theirs".into(), ..batch(2, &[entry("b", 1, "v")], &[]) }, NotOwner),
            (Batch { format: 2, ..batch(2, &[], &[]) }, InvalidBatch),
        ] {
            refused.register.insert(0, new.clone());
            assert_eq!(RefusalCode::of(&api::apply(&store, refused).await.unwrap_err()), Some(code));
        }
        assert_eq!(store.head().await.unwrap(), before);
        assert_eq!(store.entries([new.id()]).await.unwrap(), [None]);
    });
}

#[test]
fn of_several_large_batches_at_once_exactly_one_wins() {
    with_each_store(async |store, url| {
        let (mut racers, model) = (tokio::task::JoinSet::new(), entry("", 0, "x"));
        for racer in 0..4 {
            let named = |index| Entry {
                spec: Spec { name: format!("{racer}-{index}"), ..Spec::default() },
                ..model.clone()
            };
            let (own, batch) =
                (Store::open(url).await.unwrap(), batch(0, &Vec::from_iter((0..4500).map(named)), &[]));
            racers
                .spawn(async move { api::apply(&own, batch).await.map_err(|error| RefusalCode::of(&error)) });
        }
        let results = racers.join_all().await;
        assert_eq!(results.iter().filter(|result| **result == Err(Some(StaleRevision))).count(), 3);
        let state = store.state(&State::default()).await.unwrap();
        assert_eq!((state.revision, state.entries.len()), (1, 4500));
    });
}

#[test]
fn values_live_in_their_own_namespace() {
    with_each_store(async |store, _| {
        store.set_value("keys", "b", b"2".to_vec()).await.unwrap();
        store.set_value("keys", "a", b"1".to_vec()).await.unwrap();
        assert!(
            !store.remove_value("other", "a").await.unwrap()
                && store.remove_value("keys", "b").await.unwrap()
        );
        assert_eq!(store.values("keys").await.unwrap(), [("a".to_owned(), b"1".to_vec())]);
        assert_eq!(store.revision().await.unwrap(), 0);
    });
}

#[test]
fn a_second_router_on_the_store_sees_a_deploy() {
    on_both_stores(|url| {
        let (mut team, host) = (Team::new(), Scratch::without_git());
        let [first, second] = [(); 2].map(|()| Server::start(&host, &["--store", url]));
        team.point_at(&first);
        team.configure(ROUTER).skill("clock", "", "noon").ship();
        eventually("the second router to serve it", || second.call("clock", &json!({})).status == 200);
    });
}

#[test]
fn the_routes_need_the_token_and_explain_a_bad_request() {
    let host = Scratch::without_git();
    let router = Server::start(&host, &[]);
    let send = crate::server::Reply::of;
    send(router.anonymous(reqwest::Method::POST, "/registry/batch").json(&batch(0, &[], &[])))
        .fails(401, "auth_error");
    send(router.post("/registry/batch").body("{")).fails(400, "invalid_batch");
    send(router.post("/registry/batch").json(&batch(3, &[], &[]))).fails(409, "stale_revision");
    let upload = router.anonymous(reqwest::Method::PUT, "/registry/bundles").bearer_auth(&router.token);
    assert!(send(upload.body(vec![0xff; 9])).fails(400, "invalid_batch").contains("cut short"));
}

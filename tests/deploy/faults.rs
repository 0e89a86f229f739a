//! Whatever goes wrong during a deploy, one whole revision is live, and a rerun finishes the job.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::json;
use skillquay_registry::{State, Store};

use crate::fake::{Fake, Request};
use crate::server::{Server, eventually};
use crate::stores::on_both_stores;
use crate::support::Scratch;
use crate::team::{DEPLOY, NOTHING, ROUTER, Team, ids};

const SKILLS: usize = 12;
const BATCH: &str = "/registry/batch";
/// A deploy reads the state, asks which bundles are missing, sends them, and sends the batch.
const REQUESTS: usize = 4;

/// A router, behind an address that outlives it.
struct Site {
    host: Scratch,
    store: String,
    router: Mutex<Server>,
}

impl Site {
    fn start(store: &str) -> Arc<Self> {
        let host = Scratch::without_git();
        let router = Mutex::new(Server::start(&host, &["--store", store]));
        Arc::new(Self { host, store: store.to_owned(), router })
    }

    fn kill_and_restart(&self) {
        let mut router = self.router.lock().unwrap();
        router.child.kill().unwrap();
        *router = Server::start(&self.host, &["--store", &self.store]);
    }

    fn forward(&self, request: &Request) -> Option<(u16, String)> {
        let forwarded = {
            let router = self.router.lock().unwrap();
            router.anonymous(request.method.parse().unwrap(), &request.path).bearer_auth(&router.token)
        };
        let reply = forwarded.body(request.body.clone()).send().ok()?;
        Some((reply.status().as_u16(), reply.text().ok()?))
    }

    /// Checks that revision N holds every skill at 1.0.(N-1), with its bundle, and returns N.
    fn whole_revision(&self) -> u64 {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let store = Store::open(&self.store).await.unwrap();
            let state = store.state(&State::default()).await.unwrap();
            assert_eq!(state.entries.len(), if state.revision == 0 { 0 } else { SKILLS });
            for entry in &state.entries {
                assert_eq!(entry.version.patch + 1, state.revision);
                store.bundle(&entry.bundle).await.unwrap();
            }
            state.revision
        })
    }
}

fn team_behind(network: &Fake) -> Team {
    let mut team = Team::new();
    team.variables =
        vec![("ROUTER_URL", network.url.clone()), ("ROUTER_TOKEN", "added by the site".to_owned())];
    team.configure(ROUTER);
    team
}

fn release_all(team: &Team, answer: &str) {
    (0..SKILLS).for_each(|index| _ = team.skill(&format!("s{index}"), "", answer));
    team.merge();
    team.run(&["release"]).exits(0);
}

#[test]
fn killing_the_client_or_the_router_leaves_a_whole_revision() {
    on_both_stores(|store| {
        let (site, seen) = (Site::start(store), Arc::new(AtomicUsize::new(0)));
        let (behind, counter) = (site.clone(), seen.clone());
        let network = Fake::start(move |request| {
            counter.fetch_add(1, Ordering::SeqCst);
            behind.forward(request)
        });
        let (team, mut random) = (team_behind(&network), fastrand::Rng::with_seed(7));
        for round in 1..=12 {
            release_all(&team, &format!("round {round}"));
            // Half of the kills aim at the batch itself.
            let fatal_request = if round % 4 < 2 { REQUESTS } else { random.usize(1..REQUESTS) };
            seen.store(0, Ordering::SeqCst);
            let mut client =
                team.command(&DEPLOY).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            while seen.load(Ordering::SeqCst) < fatal_request && client.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_micros(100));
            }
            std::thread::sleep(Duration::from_micros(random.u64(..6000)));
            if round % 2 == 0 {
                site.kill_and_restart()
            } else {
                client.kill().unwrap()
            }
            assert!([round - 1, round].contains(&site.whole_revision()));

            client.wait().unwrap();
            team.run(&DEPLOY).exits(0);
            assert_eq!(site.whole_revision(), round);
        }
        let router = site.router.lock().unwrap();
        eventually("the last round to be served", || router.call("s0", &json!({})).ok() == "round 12");
    });
}

#[test]
fn a_lost_reply_does_not_apply_the_batch_twice() {
    on_both_stores(|store| {
        let (site, is_first) = (Site::start(store), AtomicBool::new(true));
        let behind = site.clone();
        let network = Fake::start(move |request| {
            behind
                .forward(request)
                .filter(|_| request.path != BATCH || !is_first.swap(false, Ordering::SeqCst))
        });
        let team = team_behind(&network);
        release_all(&team, "word");
        let report = team.json(&DEPLOY, 0);
        assert_eq!((ids(&report["registered"]).len(), &report["revision"]), (SKILLS, &json!(1)));
        assert_eq!(network.take().iter().filter(|request| request.path == BATCH).count(), 2);
        assert_eq!(site.whole_revision(), 1);
    });
}

#[test]
fn bundles_are_not_sent_twice() {
    let folder = tempfile::tempdir().unwrap();
    let (site, is_first) =
        (Site::start(folder.path().join("store").to_str().unwrap()), AtomicBool::new(true));
    let network =
        Fake::start(move |request| match request.path == BATCH && is_first.swap(false, Ordering::SeqCst) {
            true => Some((413, String::new())),
            false => site.forward(request),
        });
    let team = team_behind(&network);
    release_all(&team, "word");
    let uploads = || network.take().iter().filter(|request| request.method == "PUT").count();
    team.run(&DEPLOY).exits(2).says("body limit");
    assert_eq!(uploads(), 1);
    team.run(&DEPLOY).exits(0);
    assert_eq!(uploads(), 0);
}

#[test]
fn of_two_deploys_at_once_the_newer_commit_ends_up_live() {
    on_both_stores(|store| {
        let (site, batches) = (Site::start(store), AtomicUsize::new(0));
        // Both batches are planned against the empty registry before either is let through.
        let network = Fake::start(move |request| {
            if request.path == BATCH && batches.fetch_add(1, Ordering::SeqCst) < 2 {
                eventually("the other batch", || batches.load(Ordering::SeqCst) >= 2);
            }
            site.forward(request)
        });
        let newer = team_behind(&network);
        release_all(&newer, "old");
        let older = newer.checkout();
        release_all(&newer, "new");
        std::thread::scope(|scope| {
            scope.spawn(|| older.run(&DEPLOY).exits(0));
            newer.run(&DEPLOY).exits(0);
        });
        let live = newer.live();
        assert!(live.len() == SKILLS && live.iter().all(|id| id.ends_with("@1.0.1")), "{live:?}");
        assert_eq!(ids(&older.json(&DEPLOY, 0)["registered"]), NOTHING);
    });
}

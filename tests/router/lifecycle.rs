//! Starting, taking a new revision, and stopping.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::json;

use crate::server::{Server, eventually};
use crate::support::Scratch;
use crate::upstream::Upstream;
use crate::{ECHO, env_file, serve, ship};

#[test]
fn a_redeploy_under_load_fails_no_call() {
    /// Ends the load even if the test fails.
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Relaxed);
        }
    }
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    scratch.write("skills/echo/handler.py", ECHO);
    ship(&scratch);
    let (call, is_done) = (|| server.call("echo@1", &json!({"text": "a"})).ok(), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let _stop = Stop(&is_done);
        for _ in 0..4 {
            scope.spawn(|| {
                while !is_done.load(Relaxed) {
                    assert!(call()["text"].as_str().unwrap().starts_with('a'));
                }
            });
        }
        for round in 1..=4 {
            scratch
                .write("skills/echo/handler.py", ECHO.replace("text * times", &format!("text + '{round}'")));
            ship(&scratch);
            eventually("the new version", || call()["text"] == format!("a{round}"));
        }
    });
}

#[test]
fn a_release_that_cannot_start_does_not_replace_one_that_works() {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    let release = |fields| {
        upstream.skill(&scratch, "relay", fields);
        scratch.commit();
        scratch.run(&["ship", "--env", "production"]).exits(0);
    };
    release(json!({}));
    let server = Server::start(&scratch, &["--env", "production"]);
    server.call("relay", &json!({})).ok();

    release(json!({"auth": {"type": "bearer", "env_var": "ABSENT"}}));
    eventually("the revision", || server.get("/metrics").text.contains("skillquay_versions_held_back 1"));
    let reply = server.call("relay", &json!({}));
    assert_eq!((reply.status, reply.header("x-skill-version")), (200, Some("1.0.0")));
    eventually("the reason to be logged", || server.log().contains("`ABSENT`"));

    release(json!({"description": "Needs no secret after all."}));
    eventually("the mended version", || {
        server.call("relay", &json!({})).header("x-skill-version") != Some("1.0.0")
    });
}

#[cfg(unix)]
#[test]
fn a_signal_lets_running_calls_finish() {
    let (scratch, upstream) = (Scratch::new(), Upstream::start());
    upstream.skill(&scratch, "slow", json!({}));
    let mut server = serve(&scratch, &[]);
    upstream.state().is_held = true;
    std::thread::scope(|scope| {
        scope.spawn(|| server.call("slow", &json!({})).ok());
        eventually("the call", || upstream.calls() == 1);
        crate::support::Outcome::of(std::process::Command::new("kill").arg(server.child.id().to_string()))
            .exits(0);
        eventually("the router to notice", || server.log().contains("finishing"));
        upstream.state().is_held = false;
    });
    assert!(server.child.wait().unwrap().success());
}

#[test]
fn a_fault_at_the_start_names_its_remedy() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    scratch.run(&["serve", "--listen", server.url.trim_start_matches("http://")]).exits(2).says("--listen");

    let fails = |args: &[&str]| scratch.run(&[&["serve", "--listen", "0"], args].concat()).exits(2);
    fails(&["--env", "staging"]).says("there is no environment `staging`");
    fails(&["--env-file", "absent.env"]).says("absent.env");
    let outcome =
        fails(&["--env-file", &env_file(&scratch, "A=1\nhalf of a password\n")]).says("secrets.env:2");
    assert!(!outcome.stderr.contains("password"));
}

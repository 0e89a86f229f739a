//! What a router does when its store disagrees with git, or forgets.

use serde_json::json;

use crate::server::{Redis, Reply, Server, eventually};
use crate::support::{Outcome, Scratch};
use crate::{ECHO, key};

fn configure(scratch: &Scratch, server: &Server, settings: &str) {
    let environment = format!("{{router: '{}', token: '${{TOKEN}}', {settings}}}", server.url);
    scratch.write("deploy.yaml", format!("environments:\n  production: {environment}\n")).commit();
}

fn ship(scratch: &Scratch, server: &Server) -> Outcome {
    Outcome::of(scratch.command(&["ship", "--env", "production"]).env("TOKEN", &server.token))
}

#[test]
fn a_retired_version_that_is_tagged_anew_holds_back_only_itself() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, &[]);
    configure(scratch.write("skills/old/handler.py", ECHO), &server, "");
    ship(&scratch, &server).exits(0);
    configure(&scratch, &server, "retire: [old]");
    ship(&scratch, &server).exits(0);
    scratch.git(&["tag", "--delete", "old@1.0.0"]);
    scratch.write("skills/old/handler.py", ECHO.replace("* times", "* times * 2"));
    configure(scratch.write("skills/new/handler.py", ECHO), &server, "");
    ship(&scratch, &server).exits(1).says("`old` 1.0.0 was once registered with other content");
    assert_eq!(["new", "old"].map(|skill| server.call(skill, &json!({"text": "a"})).status), [200, 404]);
}

#[test]
fn skills_and_keys_outlast_a_flush_and_each_deploy_mends_its_own() {
    let (host, redis) = (Scratch::without_git(), Redis::start());
    let routers = [(); 2].map(|()| Server::start(&host, &["--store", &redis.url]));
    let [ours, theirs] = ["ours", "theirs"].map(|name| {
        let scratch = Scratch::new();
        configure(scratch.write(&format!("skills/{name}/handler.py"), ECHO), &routers[0], "");
        ship(&scratch, &routers[0]).exits(0);
        scratch
    });
    let agent = key(&host, &["agent", "--store", &redis.url]);
    let call = |router: &Server, skill| {
        Reply::of(router.request(skill, &json!({"text": "a"})).header("X-Skill-Key", &agent)).status
    };
    let all_serve_with_lost = |count: usize| {
        for router in &routers {
            let gauge = format!("skillquay_sources_lost {count}");
            eventually(&gauge, || router.get("/metrics").text.contains(&gauge));
            assert_eq!([call(router, "ours"), call(router, "theirs")], [200, 200]);
        }
    };
    all_serve_with_lost(0);

    Outcome::of(std::process::Command::new("redis-cli").args(["-u", &redis.url, "flushall"])).exits(0);
    all_serve_with_lost(2);
    eventually("the loss to be logged", || routers[1].log().contains("the store has lost"));
    ship(&ours, &routers[0]).exits(0);
    all_serve_with_lost(1);
    ship(&theirs, &routers[0]).exits(0);
    all_serve_with_lost(0);

    let keys = |args: &[&str]| host.run(&[&["keys"], args, &["--store", &redis.url]].concat()).exits(0);
    eventually("the key to be written back", || keys(&["list"]).stdout.contains("agent"));
    keys(&["revoke", "agent"]);
    eventually("the key to be refused", || routers.iter().all(|router| call(router, "ours") == 401));
}

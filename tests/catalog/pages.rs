use std::path::Path;

use serde_json::{Value, json};

use crate::server::Server;
use crate::support::{Outcome, PROJECT, Scratch, isolated};
use crate::{Publisher, greeter};

fn browse(args: &[&str]) {
    Outcome::of(isolated("node", Path::new(PROJECT)).arg("tests/catalog/browser.mjs").args(args)).exits(0);
}

#[test]
fn a_published_catalog_shows_skills_and_runs_none_of_their_text() {
    let hostile = "<script>window.ran = 1</script>\n\n<img src=x onerror=\"window.ran = 1\"> [go](javascript:window.ran=1) ![far](https://example.com/a.png)";
    let repo = Scratch::with_example_skills();
    repo.write("skills/greet/handler.py", greeter("name: str", "name"))
        .write(
            "skills/greet/skill.yaml",
            "description: Greets <img src=x onerror='window.ran = 1'> someone.\n",
        )
        .write("skills/greet/README.md", hostile);
    let publisher = Publisher::new(repo);
    publisher.repo.write("skills/greet/handler.py", greeter("person: str", "person"));
    publisher.release();
    browse(&["site", &publisher.url]);

    let list = publisher.site.join("catalog/list.json");
    let mut listed: Value = serde_json::from_slice(&std::fs::read(&list).unwrap()).unwrap();
    let mut card = listed["skills"][0].clone();
    let renamed = |number| {
        card["name"] = json!(format!("skill-{number}"));
        card.clone()
    };
    listed["skills"] = (0..10_000).map(renamed).collect();
    std::fs::write(list, listed.to_string()).unwrap();
    browse(&["large", &publisher.url]);
}

#[test]
fn a_signed_in_user_tries_a_skill_on_the_router() {
    let repo = Scratch::with_example_skills();
    repo.write("skills/greet/handler.py", greeter("name: str", "'hello ' + name"))
        .write("skills/greet/skill.yaml", "sensitive: true\n");
    repo.run(&["ship"]).exits(0);
    let server = Server::start(&repo, &[]);
    browse(&["router", &server.url, &server.token]);
}

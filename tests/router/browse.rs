//! Listings, search, the summary and slash commands.

use serde_json::{Value, json};

use crate::server::{Reply, Server, eventually};
use crate::support::Scratch;
use crate::{ECHO, key, serve, ship};

const WEATHER: &str = r#"from typing import Literal


def execute(city: str, unit: Literal["c", "f"] = "f", days: int = 1) -> str:
    return f"{city} {unit} {days + 1}"
"#;
const MANIFEST: &str = "description: Forecasts the weather. 查询城市天气预报
tags: [outdoors]
requires: [network]
triggers: [{type: slash_command, command: /weather, params: [city, days]}]
";
const GUIDE: &str =
    "---\nname: packing\ndescription: Advises on what to pack for any weather.\n---\nTake a coat.\n";

fn start() -> (Scratch, Server) {
    let scratch = Scratch::new();
    scratch.write("skills/echo/handler.py", ECHO).write("skills/packing/SKILL.md", GUIDE);
    scratch.write("skills/forecast/handler.py", WEATHER).write("skills/forecast/skill.yaml", MANIFEST);
    let server = serve(&scratch, &[]);
    (scratch, server)
}

#[test]
fn skills_can_be_found_and_read() {
    let (_scratch, server) = start();
    let names = |query: &str| -> Value {
        let listed = server.get(&format!("/skills?{query}")).ok();
        listed["skills"].as_array().unwrap().iter().map(|skill| skill["name"].clone()).collect()
    };
    assert_eq!(names(""), json!(["echo", "forecast", "packing"]));
    assert_eq!(names("q=weather+forecasting"), json!(["forecast", "packing"]));
    assert_eq!(names("q=上海天气"), json!(["forecast"]));
    assert_eq!(names("kind=callable&offset=1&limit=5"), names("tag=Outdoors"));

    let forecast = server.get("/skills/forecast").ok();
    assert_eq!(
        (&forecast["input"]["required"], &forecast["requires"]),
        (&json!(["city"]), &json!(["network"]))
    );
    assert_eq!(server.get("/skills/packing/files/SKILL.md").text, GUIDE);
    server.get("/skills/forecast/files/handler.py").fails(404, "not_found");
    assert!(server.call("packing", &json!({})).fails(404, "not_found").contains("instruction skill"));
    assert_eq!(server.get("/openapi.json").ok()["paths"].as_object().unwrap().len(), 2);

    let summary = "- echo(text, times?): Repeats a text.\n\
        - forecast(city, unit?, days?): Forecasts the weather. 查询城市天气预报\n\
        - packing [instructions]: Advises on what to pack for any weather.\n";
    assert_eq!(server.get("/summary").text, summary);
    assert!(server.get("/summary?limit=1").text.ends_with("(2 skills not shown)\n"));
}

#[test]
fn a_listing_that_was_made_before_is_not_given_to_another_key_or_revision() {
    let (scratch, server) = start();
    let narrow = key(&scratch, &["narrow", "--skill", "echo"]);
    let paths = ["/skills", "/summary", "/openapi.json", "/commands", "/catalog/list.json"];
    for path in paths {
        assert!(server.get(path).text.contains("forecast"), "{path}");
        let seen = Reply::of(server.anonymous(reqwest::Method::GET, path).bearer_auth(&narrow)).text;
        assert!(seen.contains("echo") && !seen.contains("forecast"), "{path}");
    }
    ship(scratch.write("skills/later/handler.py", ECHO));
    eventually("every listing to change", || {
        paths.iter().all(|path| server.get(path).text.contains("later"))
    });
}

#[test]
fn slash_commands_run_and_complete() {
    let (_scratch, server) = start();
    let run = |line: &str| Reply::of(server.post("/commands").body(line.to_owned()));
    assert_eq!(run("/weather 上海 unit=c").ok(), "上海 c 2");
    assert_eq!(run(&json!({"command": "/Weather 'New York' 3"}).to_string()).ok(), "New York f 4");
    assert_eq!(run("/echo two words times=2").ok()["text"], "two wordstwo words");
    assert!(run("/weather").fails(400, "validation_error").ends_with("`/weather <city> [days] [unit=…]`"));
    assert!(run("/wether Oslo").fails(404, "not_found").contains("did you mean `/weather`"));

    assert_eq!(server.get("/commands").ok()["total"], 2);
    let completions = server.get("/commands?q=/we").ok();
    let [command] = &completions["commands"].as_array().unwrap()[..] else { panic!("{completions}") };
    assert_eq!(
        (&command["skill"], &command["params"][2]["choices"]),
        (&json!("forecast"), &json!(["c", "f"]))
    );
}

//! MCP, through the official Python and TypeScript clients and on the wire.

#[path = "../support/server.rs"]
mod server;
#[path = "../support/mod.rs"]
mod support;

use std::io::{BufRead, BufReader};
use std::path::Path;

use reqwest::Method;
use serde_json::{Value, json};
use server::{Reply, Server};
use support::{BINARY, Outcome, PROJECT, Scratch, isolated};

const ADD: &str = r#"from typing import TypedDict


class Total(TypedDict):
    total: int


def execute(a: int, b: int = 0) -> Total:
    """Adds two numbers."""
    return {"total": a + b}
"#;
const PAY: &str =
    "/** Sends money. */\nexport function execute(sum: number): string {\n  return `paid ${sum}`;\n}\n";
const GUIDE: &str =
    "---\nname: packing\ndescription: Advises on what to pack.\n---\nSee [the list](a%20list.md).\n";

fn repository() -> Scratch {
    let scratch = Scratch::with_example_skills();
    scratch.write("skills/add/handler.py", ADD).write("skills/add/skill.yaml", "name: math.add\n");
    scratch.write("skills/pay/handler.ts", PAY).write("skills/pay/skill.yaml", "sensitive: true\n");
    scratch.write("skills/packing/SKILL.md", GUIDE).write("skills/packing/a list.md", "Coat, 雨伞\n");
    scratch.run(&["ship"]).exits(0);
    scratch
}

/// Runs one of the client programs beside this file, and returns what it saw.
fn client(program: &str, script: &str, args: &[&str]) -> Value {
    let mut command = isolated(program, Path::new(PROJECT));
    Outcome::of(command.arg(Path::new("tests/mcp").join(script)).args(args)).exits(0).json()
}

#[track_caller]
fn assert_tools_work(seen: &Value) {
    let tools = seen["tools"].as_array().unwrap();
    assert!(tools.contains(&json!("math_add")) && !tools.contains(&json!("packing")), "{seen}");
    assert_eq!(seen["contrast"]["level"], "AAA");
    assert_eq!(seen["sum"], json!({"total": 5}));
    assert!(seen["invalid"].as_str().unwrap().starts_with("validation_error: "), "{seen}");
    assert_eq!(seen["unknown"], -32602);
}

#[track_caller]
fn assert_the_user_decides(seen: &Value) {
    assert_eq!(seen["payments"], json!(["forbidden: the user did not approve the call", "\"paid 7\""]));
    assert!(seen["questions"][1].as_str().unwrap().contains("\"sum\": 7"), "{seen}");
}

#[test]
fn the_python_client_uses_tools_and_skills() {
    let scratch = repository();
    let server = Server::start(&scratch, &[]);
    let (url, root) = (format!("{}/mcp", server.url), scratch.root.to_str().unwrap());
    for args in [["http", &url, &server.token], ["stdio", BINARY, root]] {
        let seen = client("python3", "client.py", &args);
        assert_eq!(seen["protocol"], "2026-07-28");
        assert_tools_work(&seen);
        assert_the_user_decides(&seen);
        assert_eq!(seen["skills"], json!(["skill://packing/SKILL.md", "skill://release-notes/SKILL.md"]));
        assert_eq!(seen["file"], "Coat, 雨伞\n");
    }
}

#[test]
fn the_typescript_client_uses_tools_and_resources() {
    let scratch = repository();
    let seen = client("node", "client.mjs", &["stdio", BINARY, scratch.root.to_str().unwrap()]);
    assert_tools_work(&seen);
    assert_the_user_decides(&seen);

    let server = Server::start(&scratch, &[]);
    let seen = client("node", "client.mjs", &["http", &format!("{}/mcp", server.url), &server.token]);
    assert_tools_work(&seen);
    assert_eq!(seen["file"]["text"], GUIDE);
    assert!(seen["prompt"]["text"].as_str().unwrap().starts_with(GUIDE));
    // Without a session the server cannot ask, so the application repeats the call with the token.
    assert!(seen["payments"][0].as_str().unwrap().starts_with("confirmation_required"));
    assert_eq!(seen["confirmed"], "\"paid 7\"");
}

fn request(server: &Server, key: &str, method: &str, params: Value) -> reqwest::blocking::RequestBuilder {
    let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
    let request = server.anonymous(Method::POST, "/mcp").bearer_auth(key).json(&message);
    request.header("Accept", "application/json, text/event-stream")
}

#[test]
fn a_key_and_an_origin_limit_what_is_offered() {
    let scratch = repository();
    let key = scratch.run(&["keys", "create", "payer", "--skill", "pay"]).exits(0).stdout;
    let server = Server::start(&scratch, &["--allow-origin", "https://app.example.com"]);
    let send = |method, params| Reply::of(request(&server, key.trim(), method, params)).ok();

    assert_eq!(send("tools/list", json!({}))["result"]["tools"].as_array().unwrap().len(), 1);
    let refused = send("tools/call", json!({"name": "math_add", "arguments": {"a": 1}}));
    assert_eq!(refused["result"]["_meta"]["skillquay/error"]["code"], "forbidden");
    assert_eq!(send("skills/list", json!({}))["result"]["skills"], json!([]));
    assert!(send("resources/read", json!({"uri": "skill://packing/SKILL.md"}))["error"].is_object());

    let approval = json!({"confirmation": {"action": "accept", "content": {"confirm": true}}});
    let call = json!({"name": "pay", "arguments": {"sum": 1}, "requestState": "made-up", "inputResponses": approval});
    assert_eq!(
        send("tools/call", call)["result"]["_meta"]["skillquay/error"]["code"],
        "confirmation_required"
    );

    let from = |origin| {
        Reply::of(request(&server, key.trim(), "tools/list", json!({})).header("Origin", origin)).status
    };
    assert_eq!(
        ["http://localhost:3000", "https://app.example.com", "https://example.com", "null"].map(from),
        [200, 200, 403, 403]
    );
}

/// An ordinary call or list takes a shortcut past rmcp, but not one whose `Accept` has a weight.
#[test]
fn the_shortcut_answers_as_rmcp_does() {
    let scratch = repository();
    scratch.write(
        "skills/quote/handler.py",
        "def execute() -> str:\n    'Quotes a word.'\n    return '\"天\"'\n",
    );
    scratch.run(&["ship"]).exits(0);
    let server = Server::start(&scratch, &[]);
    let calls = [
        ("math_add", json!({"a": 1})),
        ("math_add", json!({})),
        ("math_add", json!([])),
        ("quote", json!({})),
        ("absent", json!({})),
    ];
    let (current, earlier) = ("2026-07-28", "2025-11-25");
    let variants = [
        (current, current_meta(), None),
        (current, current_meta(), Some("ping")),
        (current, json!({}), None),
        (earlier, json!({}), None),
        (earlier, current_meta(), None),
        ("2020-01-01", json!({}), None),
    ];
    let calls = calls.map(|(name, arguments)| ("tools/call", json!({"name": name, "arguments": arguments})));
    let lists =
        [json!({}), json!({"cursor": "after:m"}), json!({"cursor": "?"})].map(|page| ("tools/list", page));
    for (method, mut params) in calls.into_iter().chain(lists) {
        for (version, meta, other_method) in &variants {
            params["_meta"] = meta.clone();
            let [short, long] = ["", ";q=1"].map(|weight| {
                let accept = format!("application/json, text/event-stream{weight}").parse().unwrap();
                let sent = request(&server, &server.token, method, params.clone())
                    .headers([(reqwest::header::ACCEPT, accept)].into_iter().collect())
                    .header("MCP-Protocol-Version", *version)
                    .header("Mcp-Method", other_method.unwrap_or(method));
                let reply = Reply::of(
                    params["name"].as_str().iter().fold(sent, |sent, name| sent.header("Mcp-Name", *name)),
                );
                (reply.status, serde_json::from_str(&reply.text).unwrap_or(Value::String(reply.text)))
            });
            assert_eq!(short, long, "{version} {method} {params}");
        }
    }
}

fn current_meta() -> Value {
    json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}})
}

#[test]
fn a_subscriber_hears_of_a_deploy() {
    let scratch = repository();
    let server = Server::start(&scratch, &[]);
    let listen = request(
        &server,
        &server.token,
        "subscriptions/listen",
        json!({"_meta": current_meta(), "notifications": {"toolsListChanged": true}}),
    );
    let stream = listen
        .header("MCP-Protocol-Version", "2026-07-28")
        .header("Mcp-Method", "subscriptions/listen")
        .send()
        .unwrap();
    let mut events =
        BufReader::new(stream).lines().map(Result::unwrap).filter(|line| line.starts_with("data: {"));
    assert!(events.next().unwrap().contains("notifications/subscriptions/acknowledged"));
    scratch.write("skills/plus/handler.py", ADD).run(&["ship"]).exits(0);
    assert!(events.next().unwrap().contains("notifications/tools/list_changed"));
}

#[test]
fn an_earlier_client_over_http_is_not_sent_a_question_that_it_cannot_answer() {
    let scratch = repository();
    let server = Server::start(&scratch, &[]);
    let meta = json!({"io.modelcontextprotocol/clientCapabilities": {"elicitation": {}}});
    let call = json!({"name": "pay", "arguments": {"sum": 1}, "_meta": meta});
    let reply = Reply::of(request(&server, &server.token, "tools/call", call)).ok();
    assert_eq!(reply["result"]["_meta"]["skillquay/error"]["code"], "confirmation_required");
}

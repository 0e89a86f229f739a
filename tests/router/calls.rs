//! Calling handlers: validation, versions, context and errors.

use reqwest::Method;
use serde_json::json;

use crate::server::{Reply, Server};
use crate::support::Scratch;
use crate::{ECHO, serve};

#[test]
fn a_call_is_validated_run_and_counted() {
    let scratch = Scratch::new();
    scratch.write("skills/echo/handler.py", ECHO);
    let server = serve(&scratch, &[]);

    let reply = server.call("echo@1", &json!({"text": "天", "times": 2}));
    assert_eq!(reply.ok(), json!({"text": "天天"}));
    assert!(reply.header("x-skill-version").unwrap().starts_with("1.0.0"));
    assert_eq!(reply.header("x-agent-trace-id").unwrap().len(), 32);

    let refused = server.call("echo", &json!({"text": "a", "times": "twice"}));
    let message = refused.fails(400, "validation_error");
    assert!(["times", "twice", "integer"].iter().all(|word| message.contains(word)), "{message}");
    assert_eq!(refused.json()["error"]["retryable"], false);

    assert!(server.call("echo@2", &json!({})).fails(404, "not_found").contains("live versions are `1.0.0"));
    assert!(server.call("ecoh", &json!({})).fails(404, "not_found").contains("did you mean `echo`"));

    let metrics = server.get("/metrics").text;
    for line in [
        r#"skillquay_calls_total{skill="echo",code="ok"} 1"#,
        r#"skillquay_calls_total{skill="echo",code="validation_error"} 1"#,
        r#"skillquay_call_duration_seconds_bucket{skill="echo",le="+Inf"} 2"#,
        "skillquay_workers 1",
    ] {
        assert!(metrics.lines().any(|other| other == line), "{line} is not in:\n{metrics}");
    }
}

#[test]
fn a_bad_request_gets_a_clear_error() {
    let scratch = Scratch::new();
    scratch.write("skills/echo/handler.py", ECHO);
    let server = serve(&scratch, &[]);
    let send = |body: Vec<u8>| Reply::of(server.post("/skills/echo/execute").body(body));

    assert_eq!(send("\u{feff}{\r\n\"text\": \"a\"}\r\n".into()).ok(), json!({"text": "a"}));
    assert!(send(Vec::new()).fails(400, "validation_error").contains("text"));
    for body in [b"{text".to_vec(), b"\"\xff\"".to_vec(), vec![b'['; 100_000]] {
        assert!(send(body).fails(400, "validation_error").contains("not JSON"));
    }
    assert!(send(vec![b' '; (4 << 20) + 1]).fails(413, "validation_error").contains("4 MiB"));

    let with =
        |name, value: &str| Reply::of(server.request("echo", &json!({"text": "a"})).header(name, value));
    with("X-Agent-Timezone", "../zone").fails(400, "validation_error");
    with("X-Idempotency-Key", &"k".repeat(256)).fails(400, "validation_error");
    server.get("/skills/%FF").fails(400, "validation_error");
    server.get("/skills?limit=many").fails(400, "validation_error");
    server.get("/skills/echo/execute").fails(405, "not_found");
    server.get("/nowhere").fails(404, "not_found");
    Reply::of(server.anonymous(Method::GET, "/healthz")).ok();
}

#[test]
fn a_handler_gets_its_context_and_keeps_its_error_class() {
    let handler = r#"class Refusal(Exception):
    def __init__(self, code: str) -> None:
        super().__init__("refused on purpose")
        self.code = code


def execute(ctx, code: str = "", wrong: bool = False) -> list[str]:
    if code:
        raise Refusal(code)
    return [1] if wrong else [ctx.trace_id, ctx.time_zone, ctx.caller]
"#;
    let scratch = Scratch::new();
    scratch.write("skills/clock/handler.py", handler);
    scratch.write("skills/clock/skill.yaml", "description: Tells its context.\ntimezone_aware: true\n");
    let server = serve(&scratch, &[]);

    let request = server.request("clock", &json!({})).header("X-Agent-Trace-ID", "t-1");
    let reply = Reply::of(request.header("X-Agent-Timezone", "Asia/Shanghai"));
    assert_eq!(reply.ok(), json!(["t-1", "Asia/Shanghai", "admin"]));
    assert_eq!(server.call("clock", &json!({})).ok()[1], "UTC");

    server.call("clock", &json!({"code": "not_found"})).fails(404, "not_found");
    server.call("clock", &json!({"code": "confirmation_required"})).fails(500, "skill_error");
    assert!(server.call("clock", &json!({"wrong": true})).fails(502, "invalid_output").contains("string"));
}

#[test]
fn callers_of_an_old_major_version_outlive_the_new_one() {
    let scratch = Scratch::new();
    for handler in [ECHO.to_owned(), ECHO.replace("times: int = 1", "times: int")] {
        scratch.write("skills/echo/handler.py", handler).commit();
        scratch.run(&["ship", "--env", "production"]).exits(0);
    }
    let server = Server::start(&scratch, &["--env", "production"]);
    let version = |name| {
        server.call(name, &json!({"text": "a", "times": 1})).header("x-skill-version").map(str::to_owned)
    };
    assert_eq!(
        ["echo", "echo@1", "echo@2.0.0"].map(|name| version(name).unwrap()),
        ["2.0.0", "1.0.0", "2.0.0"]
    );
    server.call("echo@1", &json!({"text": "a"})).ok();
    server.call("echo", &json!({"text": "a"})).fails(400, "validation_error");
}

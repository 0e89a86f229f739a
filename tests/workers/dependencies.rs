//! The packages come from a folder or a loopback registry that each test fills itself.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;

use serde_json::json;

use crate::support::{Outcome, PROJECT, Scratch, isolated};
use crate::{run, skill};

/// Packs installed distributions back into wheels, with everything that they require.
const MAKE_WHEELS: &str = r#"
import importlib.metadata as metadata, re, sys, zipfile
wanted, seen = sys.argv[1:], set()
while wanted:
    try:
        package = metadata.distribution(wanted.pop())
    except metadata.PackageNotFoundError:
        continue
    name = package.name.replace("-", "_")
    if name not in seen:
        seen.add(name)
        wanted += [re.match(r"[\w.-]+", one)[0] for one in package.requires or [] if "extra" not in one]
        tag = re.search(r"Tag: (.*)", package.read_text("WHEEL"))[1]
        with zipfile.ZipFile(f"{name}-{package.version}-{tag}.whl", "w") as wheel:
            for file in package.files:
                if file.parts[0] != ".." and file.suffix != ".pyc":
                    wheel.write(file.locate(), file)
"#;

fn run_with_wheels(scratch: &Scratch, package: &str, input: &str) -> Outcome {
    let wheels = scratch.outer.path().join("wheels");
    if std::fs::create_dir(&wheels).is_ok() {
        Outcome::of(isolated("python3", &wheels).args(["-c", MAKE_WHEELS, package])).exits(0);
    }
    let mut command = scratch.command(&["run", "it", input]);
    Outcome::of(command.env("UV_FIND_LINKS", wheels).env("UV_OFFLINE", "1").env("UV_NO_CACHE", "1"))
}

/// Serves version 1.0.0 of one npm package from a folder, and returns the registry's URL.
fn npm_registry(name: &'static str, parent: &Path) -> String {
    let tarball = isolated("tar", parent).args(["-czh", name]).output().unwrap().stdout;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let dist = json!({"tarball": format!("{url}package.tgz")});
    let version = json!({"name": name, "version": "1.0.0", "hasInstallScript": true, "dist": dist});
    let index =
        json!({"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": version}}).to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: String = lines.take_while(|line| !line.is_empty()).collect();
            let body = if head.contains(".tgz") { &tarball } else { index.as_bytes() };
            let _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n",
                body.len()
            );
            let _ = stream.write_all(body);
        }
    });
    url
}

fn run_with_registry(scratch: &Scratch, registry: &str, input: &str) -> Outcome {
    let mut command = scratch.command(&["run", "it", input]);
    Outcome::of(
        command
            .env("npm_config_registry", registry)
            .env("npm_config_cache", scratch.outer.path().join("npm")),
    )
}

#[test]
fn pydantic_models_go_by_alias_and_are_installed_once() {
    let source = r#"
from datetime import date
from pydantic import BaseModel, Field, field_validator

class Query(BaseModel):
    from_day: date = Field(alias="from")
    days: int = 2

    @field_validator("days")
    @classmethod
    def even(cls, days):
        assert days % 2 == 0, "must be even"
        return days

def execute(query: Query) -> Query:
    return Query(**{"from": query.from_day.replace(day=query.days)})
"#;
    let scratch = skill(&[("handler.py", source), ("skill.yaml", "name: it\ndependencies: [pydantic>=2]\n")]);
    let first = run_with_wheels(&scratch, "pydantic", r#"{"from": "2030-01-09"}"#);
    assert_eq!(first.exits(0).json(), json!({"from": "2030-01-02", "days": 2}));
    std::fs::remove_dir_all(scratch.outer.path().join("wheels")).unwrap();
    std::fs::create_dir(scratch.outer.path().join("wheels")).unwrap();
    let second = run_with_wheels(&scratch, "pydantic", r#"{"from": "2030-01-09", "days": 3}"#);
    second.exits(1).says("validation_error").says("must be even");
}

#[test]
fn pydantic_rules_hold_outside_models_and_a_subclass_adds_no_field() {
    let source = r#"
from dataclasses import dataclass
from typing import Annotated
from pydantic import BaseModel, Field, PlainSerializer

@dataclass
class Page:
    start: Annotated[int, Field(alias="from")]
    size: int = Field(3, ge=1)

class User(BaseModel):
    name: str

class Account(User):
    note: str

Numeral = Annotated[int, PlainSerializer(str, return_type=str)]

def execute(page: Page, limit: Annotated[int, Field(default=7)]) -> tuple[Page, User, Numeral]:
    return page, Account(name="a", note="internal"), limit
"#;
    let scratch = skill(&[("handler.py", source), ("skill.yaml", "name: it\ndependencies: [pydantic>=2]\n")]);
    let ran = run_with_wheels(&scratch, "pydantic", r#"{"page": {"from": 1}}"#);
    assert_eq!(ran.exits(0).json(), json!([{"from": 1, "size": 3}, {"name": "a"}, "7"]));
}

#[test]
fn what_a_model_asks_to_write_beyond_its_fields_is_kept() {
    let source = r#"
from pydantic import BaseModel, SerializeAsAny, model_serializer

class User(BaseModel):
    name: str

class Account(User):
    note: str

class Reply(BaseModel):
    user: SerializeAsAny[User]

    @model_serializer(mode="wrap")
    def with_kind(self, write):
        return {**write(self), "kind": "reply"}

def execute() -> Reply:
    return Reply(user=Account(name="a", note="n"))
"#;
    let scratch = skill(&[("handler.py", source), ("skill.yaml", "name: it\ndependencies: [pydantic>=2]\n")]);
    let ran = run_with_wheels(&scratch, "pydantic", "{}");
    assert_eq!(ran.exits(0).json(), json!({"user": {"name": "a", "note": "n"}, "kind": "reply"}));
}

#[test]
fn aliases_hold_under_validate_call_and_in_a_typed_dict() {
    let source = r#"
from dataclasses import dataclass
from typing import Annotated, NotRequired, TypedDict
from pydantic import AfterValidator, Field, validate_call

class Span(TypedDict):
    start: Annotated[int, Field(alias="from")]
    end: NotRequired[Annotated[int, Field(alias="to")]]

@dataclass
class Found:
    spans: list[Span]

def double(number):
    assert number > 0, "must be positive"
    return number * 2

def widen(span, by):
    return {"start": span["start"], "end": span["end"] + by}
"#;
    let plain = "def execute(span: Span, by: int = 3) -> Found:\n    return Found([widen(span, by)])\n";
    let checked = "@validate_call\n\
        def execute(by: Annotated[int, Field(alias='in'), AfterValidator(double)], start: int = Field(1, alias='from')) -> Found:\n    \
        return Found([widen({'start': start, 'end': 2}, by - 1)])\n";
    let scratch = skill(&[("skill.yaml", "name: it\ndependencies: [pydantic>=2]\n")]);
    for (function, input) in [(plain, r#"{"span": {"from": 1, "to": 2}}"#), (checked, r#"{"in": 2}"#)] {
        scratch.write("skills/it/handler.py", [source, function].concat());
        let found = run_with_wheels(&scratch, "pydantic", input).exits(0).json();
        assert_eq!(found, json!({"spans": [{"from": 1, "to": 5}]}));
    }
    run_with_wheels(&scratch, "pydantic", r#"{"in": 0}"#)
        .exits(1)
        .says("validation_error")
        .says("must be positive");
}

#[test]
fn httpx_reaches_a_granted_host() {
    let source = "import httpx\n\nasync def execute(url: str) -> list[int]:\n    \
                  async with httpx.AsyncClient() as client:\n        \
                  return [httpx.get(url).status_code, (await client.get(url)).status_code]\n";
    let manifest = "name: it\ndependencies: [httpx]\nscope: [network:127.0.0.1]\n";
    let scratch = skill(&[("handler.py", source), ("skill.yaml", manifest)]);
    let url = npm_registry("it", &scratch.root.join("skills"));
    let input = json!({"url": url}).to_string();
    assert_eq!(run_with_wheels(&scratch, "httpx", &input).exits(0).json(), json!([200, 200]));
}

#[test]
fn zod_fills_defaults_through_a_schema_that_is_not_exported() {
    let source = r#"
import { z } from "zod";
const Input = z.object({ city: z.string().refine((city) => city !== "nowhere", "no such city"), days: z.number().default(3) });
export function execute(input: z.infer<typeof Input>): string { return `${input.city} ${input.days}`; }
"#;
    let scratch = skill(&[("handler.ts", source), ("skill.yaml", "name: it\ndependencies: [zod]\n")]);
    let registry = npm_registry("zod", &Path::new(PROJECT).join("node_modules"));
    assert_eq!(run_with_registry(&scratch, &registry, r#"{"city": "Oslo"}"#).exits(0).json(), "Oslo 3");
    let refused = run_with_registry(&scratch, &registry, r#"{"city": "nowhere"}"#);
    refused.exits(1).says("validation_error").says("`city`: no such city");
}

#[test]
fn install_scripts_do_not_run() {
    let source = "import value from 'eager';\nexport function execute(): number { return value; }\n";
    let scratch = skill(&[("handler.ts", source), ("skill.yaml", "name: it\ndependencies: [eager@^1]\n")]);
    let marker = scratch.outer.path().join("marker");
    let scripts = json!({"postinstall": format!("touch {}", marker.display())});
    scratch.write(
        "../eager/package.json",
        json!({"name": "eager", "version": "1.0.0", "scripts": scripts}).to_string(),
    );
    scratch.write("../eager/index.js", "module.exports = 7;\n");
    let registry = npm_registry("eager", scratch.outer.path());
    assert_eq!(run_with_registry(&scratch, &registry, "{}").exits(0).json(), 7);
    assert!(!marker.exists());
}

#[test]
fn what_cannot_be_installed_is_named() {
    let with = |dependency: &str| {
        let manifest = format!("name: it\ndependencies: ['{dependency}']\n");
        skill(&[("handler.py", "def execute() -> int:\n    return 1\n"), ("skill.yaml", &manifest)])
    };
    run_with_wheels(&with("absent-package"), "idna", "{}")
        .exits(2)
        .says("cannot install")
        .says("absent-package");
    assert_ne!(run(&with("../local"), json!({})).says("../local").code, 0);
}

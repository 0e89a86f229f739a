use serde_json::json;

use crate::{output, run, skill};

#[test]
fn declared_types_are_built_and_written_back() {
    let source = r#"
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import Enum
from typing import Literal, Optional, TypedDict, Union
from uuid import UUID

class Unit(Enum):
    C = "c"
    F = "f"

@dataclass
class Stop:
    at: datetime
    unit: Unit = Unit.C
    next: Optional["Stop"] = None

@dataclass
class Cat:
    kind: Literal["cat"]

@dataclass
class Dog:
    kind: Literal["dog"]

class Extra(TypedDict):
    day: date

@dataclass
class Trip:
    id: UUID
    stops: list[Stop]
    tags: set[str]
    seen: list[str] = field(default_factory=list)
    counts: dict[Unit, int] = field(default_factory=dict)

def execute(id: UUID, stops: list[Stop], tags: set[str], pet: Union[Cat, Dog], extra: Extra,
            pair: tuple[int, Unit], count: int = 1) -> Trip:
    values = [id, stops[0].next.at, stops[0].next.unit, tags, pet, extra["day"], pair, pair[1], count]
    return Trip(id, stops, tags, [type(value).__name__ for value in values], {Unit.F: count})
"#;
    let id = "12345678-1234-5678-1234-567812345678";
    let stops =
        json!([{"at": "2030-01-02T03:04:05Z", "next": {"at": "2030-01-03T00:00:00+02:00", "unit": "f"}}]);
    let input = json!({"id": id, "stops": stops, "tags": ["b", "a"], "pet": {"kind": "dog"},
                       "extra": {"day": "2030-01-02"}, "pair": [1, "c"], "count": 2.0});
    let expected = json!({
        "id": id,
        "stops": [{"at": "2030-01-02T03:04:05+00:00", "unit": "c",
                   "next": {"at": "2030-01-03T00:00:00+02:00", "unit": "f", "next": null}}],
        "tags": ["a", "b"],
        "seen": ["UUID", "datetime", "Unit", "set", "Dog", "date", "tuple", "Unit", "int"],
        "counts": {"f": 2},
    });
    for prefix in ["", "from __future__ import annotations\n"] {
        assert_eq!(output(&skill(&[("handler.py", &[prefix, source].concat())]), input.clone()), expected);
    }
}

#[test]
fn a_single_object_parameter_takes_the_whole_input() {
    let source = r#"
from dataclasses import dataclass

@dataclass
class Query:
    city: str
    days: int = 3

    def __post_init__(self):
        if self.days > 9:
            raise ValueError("too far ahead")

async def execute(query: Query, ctx) -> list[str]:
    return [query.city * query.days, ctx.caller, ctx["time_zone"]]
"#;
    let scratch = skill(&[("handler.py", source), ("skill.yaml", "name: it\ntimezone_aware: true\n")]);
    let ran = scratch.run(&["run", "it", r#"{"city": "沪"}"#, "--time-zone", "Asia/Shanghai"]);
    assert_eq!(ran.exits(0).json(), json!(["沪沪沪", "local", "Asia/Shanghai"]));
    run(&scratch, json!({"city": "x", "days": 10})).exits(1).says("validation_error").says("too far ahead");
}

#[test]
fn every_kind_of_parameter_is_filled() {
    let source =
        "def execute(a: int, /, b: int = 2, *args, c: int = 3, **rest: int):\n    return [a, b, c, rest]\n";
    let scratch = skill(&[("handler.py", source)]);
    assert_eq!(output(&scratch, json!({"a": 1, "c": 4, "z": 5})), json!([1, 2, 4, {"z": 5}]));
}

#[test]
fn own_and_shared_modules_are_imported() {
    let source = "import near\nfrom .parts import deep\nfrom lib import far\nfrom tools.json import mark\n\n\
                  def execute() -> str:\n    import json\n    return json.dumps(near.A + deep.B + far.C + mark)\n";
    let scratch = skill(&[
        ("handler.py", source),
        ("near.py", "A = 'a'\n"),
        ("parts/deep.py", "B = 'b'\n"),
        ("../../lib/far.py", "C = 'c'\n"),
        ("../../lib/tools/json.py", "mark = 'd'\n"),
        ("../../deploy.yaml", "shared: [lib]\n"),
    ]);
    assert_eq!(output(&scratch, json!({})), "\"abcd\"");
}

#[test]
fn a_plain_handler_costs_no_heavy_import() {
    let source = "import sys\n\ndef execute(words: list[str], limit: int = 1) -> list[str]:\n    \
                  return [name for name in words if name in sys.modules]\n";
    let heavy = json!({"words": ["asyncio", "enum", "inspect", "json", "os", "re", "typing"]});
    assert_eq!(output(&skill(&[("handler.py", source)]), heavy), json!([]));
}

#[test]
fn the_runtime_is_checked() {
    let with = |runtime: &str| {
        let manifest = format!("name: it\nruntime: {runtime}\n");
        run(
            &skill(&[("handler.py", "def execute() -> int:\n    return 1\n"), ("skill.yaml", &manifest)]),
            json!({}),
        )
    };
    with("{language: python, version: '>=3.9'}").exits(0);
    with("{version: '>=4'}").exits(2).says("needs Python `>=4`; found 3.");
    assert_ne!(with("{language: node}").says("`node`").code, 0);
}

#[test]
fn generics_unions_and_unpacked_keywords_are_built() {
    let source = r#"
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from enum import Enum
from pathlib import Path
from typing import Generic, Optional, Self, TypedDict, TypeVar, Union, Unpack

T = TypeVar("T")

@dataclass
class Box(Generic[T]):
    item: T

@dataclass
class Shelf(Box[list[T]]):
    next: Optional[Self] = None

class Size(Enum):
    UNSET = None
    SMALL = (1, 2)

class Options(TypedDict):
    day: date

def execute(shelf: Shelf[date], boxes: Union[list[str], list[Box[int]]], paths: Union[Path, list[Path]],
            sizes: list[Size], flags: defaultdict[bool, int], **rest: Unpack[Options]) -> list[str]:
    values = [shelf.item[0], shelf.next, boxes[0], paths, *sizes, *flags, flags[False], rest["day"]]
    return [type(value).__name__ for value in values]
"#;
    let input = json!({"shelf": {"item": ["2030-01-02"], "next": {"item": []}}, "boxes": [{"item": 1}],
                       "paths": ["a"], "sizes": [null, [1, 2]], "flags": {"true": 1}, "day": "2030-01-02"});
    let expected = json!(["date", "Shelf", "Box", "list", "Size", "Size", "bool", "int", "date"]);
    for prefix in ["", "from __future__ import annotations\n"] {
        assert_eq!(output(&skill(&[("handler.py", &[prefix, source].concat())]), input.clone()), expected);
    }
}

#[test]
fn an_output_holds_only_what_its_type_declares() {
    let source = r#"
from dataclasses import dataclass
from typing import Optional, TypedDict

@dataclass
class User:
    id: int

@dataclass
class Account(User):
    password: str

class Found(TypedDict):
    users: list[Optional[User]]

def execute() -> Found:
    return {"users": [Account(1, "p"), None], "query": "q"}
"#;
    assert_eq!(output(&skill(&[("handler.py", source)]), json!({})), json!({"users": [{"id": 1}, null]}));
}

#[test]
fn a_union_of_collections_is_chosen_by_all_its_items() {
    let source = r#"
from dataclasses import dataclass
from typing import Union

@dataclass
class Stop:
    city: str

@dataclass
class Leg:
    city: str
    hours: int = 1

def execute(mixed: Union[list[str], list[Union[str, Stop]]], trip: Union[list[Stop], list[Leg]],
            pair: Union[tuple[str, int], tuple[str, Stop]], named: Union[dict[str, int], dict[str, Union[int, Stop]]],
            other: Union[Leg, dict]) -> list[str]:
    return [type(value).__name__ for value in (mixed[1], trip[0], pair[1], named["b"], other)]
"#;
    let stop = json!({"city": "x"});
    let input = json!({"mixed": ["a", stop], "trip": [stop, {"city": "y", "hours": 2}], "pair": ["a", stop],
                       "named": {"a": 1, "b": stop}, "other": {"z": 1}});
    assert_eq!(
        output(&skill(&[("handler.py", source)]), input),
        json!(["Stop", "Leg", "Stop", "Stop", "dict"])
    );
}

"""The echo skill that the router is timed with. Its contract is that of the FastAPI baseline."""

import json
from pathlib import Path

from benches.load import Request

INPUT = {"text": "hi", "times": 2}
HANDLER = """
def execute(text: str, times: int = 1):
    return {"text": text * times, "length": len(text) * times}
"""
MANIFEST = {
    "description": "Repeats a text.",
    "input": {
        "type": "object",
        "properties": {
            "text": {"type": "string", "minLength": 1, "maxLength": 1000},
            "times": {"type": "integer", "minimum": 1, "maximum": 10, "default": 1},
        },
        "required": ["text"],
        "additionalProperties": False,
    },
    "output": {
        "type": "object",
        "properties": {"text": {"type": "string"}, "length": {"type": "integer", "minimum": 0}},
        "required": ["text", "length"],
        "additionalProperties": False,
    },
}


def write(repository: Path, name: str = "echo", endpoint: str | None = None) -> None:
    folder = repository / "skills" / name
    folder.mkdir(parents=True)
    (folder / "skill.json").write_text(json.dumps(MANIFEST | ({"endpoint": endpoint} if endpoint else {})))
    if not endpoint:
        (folder / "handler.py").write_text(HANDLER)


def call(name: str = "echo") -> Request:
    return Request(f"/skills/{name}/execute", json.dumps(INPUT), "hihi")

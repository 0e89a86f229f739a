"""`codegen` on real tool schemas, beside the usual generator of each language."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benches.bench import TOOLS, VENV, Bench, remove
from benches.measure import ENVIRONMENT, Command, alone, side_by_side
from benches.table import Row

# Each peer gets its quickest options.
JSON2TS = "--input tools.json --output tools.ts --unreachableDefinitions"
DATAMODEL = "--input tools.json --input-file-type jsonschema --output tools.py --formatters builtin"
TYPIFY = "typify --no-builder --output tools.rs tools.json"


def write_skills(folder: Path, tools: list[dict[str, Any]]) -> None:
    for index, tool in enumerate(tools):
        contract = {side: tool[side] for side in ("input", "output") if tool.get(side)}
        manifest = {"description": tool.get("description") or "A tool.", "endpoint": "https://example.com/", **contract}
        (folder / f"skills/tool-{index}").mkdir(parents=True)
        (folder / f"skills/tool-{index}/skill.json").write_text(json.dumps(manifest))


def one_document(tools: list[dict[str, Any]]) -> str:
    """Every schema as a definition of one document, so that a peer starts once and writes one file."""
    definitions: dict[str, Any] = {}
    for index, tool in enumerate(tools):
        for side in filter(tool.get, ("input", "output")):
            name = f"Tool{index}{side.title()}"
            text = json.dumps(tool[side]).replace('"$ref": "#', f'"$ref": "#/definitions/{name}')
            for table in ("$defs", "definitions"):
                text = text.replace(f"#/definitions/{name}/{table}/", f"#/definitions/{name}")
            schema = json.loads(text)
            for key, inner in {**schema.pop("$defs", {}), **schema.pop("definitions", {})}.items():
                definitions[name + key] = inner
            definitions[name] = {key: value for key, value in schema.items() if key not in ("$schema", "$id", "title")}
    return json.dumps({"definitions": definitions})


def taken_by(peer: Command, tools: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The tools on which a peer does not crash, found by halving."""
    (peer.folder / "tools.json").write_text(one_document(tools))
    if subprocess.run(peer.arguments, cwd=peer.folder, env=ENVIRONMENT, capture_output=True).returncode == 0:
        return tools
    half = len(tools) // 2
    return taken_by(peer, tools[:half]) + taken_by(peer, tools[half:]) if half else []


def run(bench: Bench) -> Iterator[Row]:
    every = [json.loads(line) for line in (bench.shared / "cases/tools.jsonl").read_text().splitlines()]
    work = bench.folder()

    def ours(language: str, tools: list[dict[str, Any]]) -> Command:
        folder = bench.repository(lambda folder: write_skills(folder, tools))
        return bench.skillquay(f"codegen --lang {language} --out {work}/sdk", folder, lambda: remove(work / "sdk"))

    json2ts = Command([TOOLS / "node_modules/.bin/json2ts", *JSON2TS.split()], work)
    datamodel = Command([VENV / "datamodel-codegen", *DATAMODEL.split()], work)
    typify = Command([TOOLS / "bin/cargo-typify", *TYPIFY.split()], work)
    for language, name, peer, tools, limit in [
        ("typescript", "json-schema-to-typescript", json2ts, every, 0.1),
        ("python", "datamodel-code-generator", datamodel, every, 0.1),
        ("rust", "cargo-typify", typify, taken_by(typify, every), 0.5),
    ]:
        (work / "tools.json").write_text(one_document(tools))
        cost, theirs = side_by_side(ours(language, tools), peer)
        yield Row(f"`codegen --lang {language}`, {len(tools)} tools", cost, name, theirs, "CPU", limit)
    for export in ("openapi", "openai", "anthropic"):
        yield Row(f"`codegen --lang {export}`, {len(every)} tools", alone(ours(export, every)))

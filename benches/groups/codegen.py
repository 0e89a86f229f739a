"""`codegen` on real tool schemas, beside the usual generator of each language."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benches.bench import TOOLS, VENV, Bench, remove
from benches.measure import Command, alone, side_by_side
from benches.table import Row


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


def run(bench: Bench) -> Iterator[Row]:
    tools = [json.loads(line) for line in (bench.shared / "cases/tools.jsonl").read_text().splitlines()]
    folder, work = bench.repository(lambda folder: write_skills(folder, tools)), bench.folder()
    (work / "tools.json").write_text(one_document(tools))

    def ours(language: str) -> Command:
        return bench.skillquay(f"codegen --lang {language} --out {work}/sdk", folder, lambda: remove(work / "sdk"))

    # Each peer gets its quickest options.
    json2ts = "--input tools.json --output tools.ts --unreachableDefinitions"
    datamodel = "--input tools.json --input-file-type jsonschema --output tools.py --formatters builtin"
    typify = "typify --no-builder --output tools.rs tools.json"
    peers = [
        ("typescript", "json-schema-to-typescript", TOOLS / "node_modules/.bin/json2ts", json2ts, 0.1),
        ("python", "datamodel-code-generator", VENV / "datamodel-codegen", datamodel, 0.1),
        ("rust", "typify", TOOLS / "bin/cargo-typify", typify, 0.5),
    ]
    for language, name, program, line, limit in peers:
        cost, theirs = side_by_side(ours(language), Command([program, *line.split()], work))
        yield Row(f"`codegen --lang {language}`, {len(tools)} tools", cost, name, theirs, "CPU", limit)
    for export in ("openapi", "openai", "anthropic"):
        yield Row(f"`codegen --lang {export}`, {len(tools)} tools", alone(ours(export)))

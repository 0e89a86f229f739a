"""Every command that no other group times, on many skills and on this project's own."""

import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benches import echo
from benches.bench import LARGE, Bench, append, commit
from benches.measure import Command, Cost, alone
from benches.table import Row


def run(bench: Bench) -> Iterator[Row]:
    large, small = session(bench, bench.clone(bench.generated(LARGE))), session(bench, bench.own_skills())
    for (name, many), (_, few) in zip(large, small, strict=True):
        yield Row(f"`{name}`, {LARGE:,} skills", many, "this project's skills", few)
    for line in ("--version", "explain secret", "completions bash"):
        yield Row(f"`{line}`", alone(bench.skillquay(line, bench.folder())))


def session(bench: Bench, folder: Path) -> Iterator[tuple[str, Cost]]:
    """Takes a repository through the commands in the order of real use. Each runs once, as most change it."""
    work = bench.folder()

    def step(line: str, name: str = "") -> tuple[str, Cost]:
        return name or line.split()[0], bench.skillquay(line, folder).once()

    echo.write(folder)
    commit(folder)
    yield step("list")
    yield "run", Command([bench.binary, "run", "echo", echo.call().body], folder).once()
    yield step("codegen")
    yield step("codegen --check", "codegen --check")
    yield step("release")
    yield step("deploy --env production")
    append(folder / "skills/echo/handler.py", "# Changed.\n")
    yield step("bump")
    commit(folder)
    bench.skillquay("ship --env production", folder).timed()
    yield step("status --env production")
    yield step("rollback --env production")
    yield step("history --env production")
    yield step("keys create bench --env production")
    yield step("mcp --env production", "mcp </dev/null")

    yield step(f"keygen --out {work}/spare-key")
    public_key = subprocess.run([bench.binary, "keygen", "--out", work / "key"], cwd=folder, capture_output=True).stdout
    publish = bench.skillquay(f"publish --out {work}/site", folder)
    yield "publish", replace(publish, variables={"SKILLQUAY_SIGNING_KEY": (work / "key").read_text().strip()}).once()
    site = f"--from {work}/site --key {public_key.decode()}"
    yield step(f"search repeats {site}")
    yield step(f"install echo --as echo-copy {site}")

    yield step("new fresh --lang python")
    yield step("test fresh")
    yield step("derive")
    yield step("init")

"""Reviewing a change to one skill of many."""

from collections.abc import Iterator

from benches.bench import LARGE, Bench, commit, first_handler
from benches.measure import side_by_side
from benches.table import Row


def run(bench: Bench) -> Iterator[Row]:
    folder = bench.clone(bench.generated(LARGE))
    handler = first_handler(folder)
    handler.write_text(handler.read_text().replace("def execute(", "def execute(reason: str, "))
    commit(folder)
    lines = ["diff --base HEAD~", "check --base HEAD~"]
    full, *costs = side_by_side(*(bench.skillquay(line, folder) for line in ["check", *lines]), seconds=5)
    for line, cost in zip(lines, costs, strict=True):
        yield Row(f"`{line}`, one change in {LARGE:,} skills", cost, "a full `check`", full, limit=0.5)

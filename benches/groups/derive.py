"""`derive`, beside importing the same handlers and asking pydantic."""

import sys
from collections.abc import Iterator

from benches.bench import PEERS, Bench
from benches.measure import Command, side_by_side
from benches.table import Row

HANDLERS = 1000


def run(bench: Bench) -> Iterator[Row]:
    folder = bench.clone(bench.generated(HANDLERS, "python"))

    def remove_schemas() -> None:
        for schema in folder.glob("skills/*/*/schema.json"):
            schema.unlink()

    pydantic = Command([sys.executable, "-B", PEERS / "pydantic_derive.py"], folder, reset=remove_schemas)
    ours, theirs = side_by_side(bench.skillquay("derive", folder, remove_schemas), pydantic)
    yield Row(f"`derive`, {HANDLERS:,} Python handlers", ours, "pydantic", theirs, "CPU", 0.1)

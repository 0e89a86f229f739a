"""Times every command and route of Skillquay beside its peers, and prints Markdown tables."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benches.bench import ROOT, Bench
from benches.groups import calls, check, codegen, commands, derive, diff, registry, routes, ship
from benches.table import HEADER, Row

GROUPS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "check": check.generated,
    "real": check.real,
    "derive": derive.run,
    "diff": diff.run,
    "codegen": codegen.run,
    "ship": ship.run,
    "registry": registry.run,
    "calls": calls.run,
    "routes": routes.run,
    "commands": commands.run,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    parser.add_argument("--only", action="append", choices=GROUPS, help="a group to run; may be repeated")
    parser.add_argument("--long", action="store_true", help="add 100,000 skills and a million calls")
    parser.add_argument("--bin", type=Path, help="the program to time; by default a release build of this tree")
    parser.add_argument(
        "--repo", type=Path, nargs="+", action="extend", default=[], metavar="DIR", help="real repositories to check"
    )
    parser.add_argument(
        "--shared",
        type=Path,
        default=ROOT.parent / "shared",
        metavar="DIR",
        help="holds tools/make_repo.py, tools/baseline_router.py and cases/tools.jsonl; by default ../shared",
    )
    arguments = parser.parse_args()
    if not (arguments.shared / "tools/make_repo.py").is_file():
        parser.error(f"`{arguments.shared}` has no tools/make_repo.py; pass the right folder to --shared")
    return arguments


def build() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked", "--bin", "skillquay"], cwd=ROOT, check=True)
    return ROOT / "target/release/skillquay"


def main() -> None:
    arguments = parse_arguments()
    binary = (arguments.bin or build()).resolve()
    repositories = [path.resolve() for path in arguments.repo]
    verdicts: list[bool] = []
    for name in arguments.only or GROUPS:
        started = time.monotonic()
        print(f"### {name}\n\n{HEADER}", flush=True)
        with tempfile.TemporaryDirectory(prefix="skillquay-bench-") as scratch:
            bench = Bench(binary, arguments.shared.resolve(), repositories, Path(scratch), arguments.long)
            above = None
            for row in GROUPS[name](bench):
                print(row.markdown(above), flush=True)
                above = row
                if row.is_met is not None:
                    verdicts.append(row.is_met)
        print(flush=True)
        print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)
    print(f"{sum(verdicts)} of {len(verdicts)} targets met")


if __name__ == "__main__":
    main()

"""`check`: start-up, growth with the number of skills, and real repositories."""

import sysconfig
from collections.abc import Iterator
from pathlib import Path

from benches.bench import LARGE, ROOT, VENV, Bench
from benches.measure import Command, Cost, side_by_side, total
from benches.table import Row

FINDINGS = (0, 1)
BETTERLEAKS = Path(sysconfig.get_path("purelib")) / "betterleaks/bin/betterleaks"


def ripgrep(folder: Path) -> Command:
    return Command(["rg", "-c", "execute", "."], folder, FINDINGS)


def ruff(folder: Path, *options: str) -> Command:
    return Command([VENV / "ruff", "check", "--isolated", "--no-cache", "--quiet", *options], folder, FINDINGS)


def generated(bench: Bench) -> Iterator[Row]:
    ours, status = side_by_side(bench.skillquay("check", ROOT), Command(["git", "status"], ROOT))
    yield Row("`check`, this repository", ours, "`git status`", status, limit=3)

    smaller: Cost | None = None
    for skills in [LARGE // 10, LARGE, *([LARGE * 10] if bench.long else [])]:
        folder, case = bench.generated(skills), f"`check`, {skills:,} skills"
        ours, search, lint = side_by_side(bench.skillquay("check", folder), ripgrep(folder), ruff(folder), seconds=5)
        yield Row(case, ours, "`rg -c`", search, limit=12 if skills == LARGE else None)
        if skills == LARGE:
            yield Row(case, ours, "ruff, on the Python alone", lint)
            yield Row(case, ours, limit=300)
        if smaller:
            yield Row(case, ours, f"{skills // 10:,} skills", smaller, "wall", 10)
            yield Row(case, ours, f"{skills // 10:,} skills", smaller, "memory", 10)
        smaller = ours


def real(bench: Bench) -> Iterator[Row]:
    for folder in bench.repositories:
        check, case = Command([bench.binary, "-C", folder, "check"], folder, FINDINGS), f"`check`, {folder.name}"
        agnix = Command([VENV / "agnix", "."], folder, FINDINGS)
        if not folder.name.endswith("awesome-copilot"):
            ours, lint = side_by_side(check, agnix)
            yield Row(case, ours, "agnix", lint, "CPU", 0.5)
            continue
        # It validates nothing, and so makes no request, unless it is told to.
        betterleaks = Command([BETTERLEAKS, "--no-banner", "--redact=100", "."], folder, FINDINGS)
        ours, *peers = side_by_side(check, agnix, betterleaks, ruff(folder, "--select=S"))
        yield Row(case, ours, "agnix", peers[0], "CPU", 0.5)
        yield Row(case, ours, "agnix, betterleaks and ruff's `S` rules", total(peers), "CPU", 0.1)

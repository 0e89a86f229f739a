"""`ship`: previews, a first release, and one change in a repository with a long history of tags."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benches.bench import LARGE, Bench, append, commit, first_handler, git, remove
from benches.measure import Command, Cost, alone, side_by_side
from benches.table import Row

SHIP = "ship --env production"
RELEASES = 5


def run(bench: Bench) -> Iterator[Row]:
    folder = bench.clone(bench.generated(LARGE))
    # The skills must keep their owner when a remote is added.
    (folder / "deploy.yaml").write_text("source: bench\n")
    commit(folder)
    check = alone(bench.skillquay("check", folder))
    yield Row(f"`ship`, {LARGE:,} new skills", bench.skillquay("ship", folder).once(), "`check`", check)
    yield Row(f"`ship`, {LARGE:,} unchanged skills", alone(bench.skillquay("ship", folder)), "`check`", check)
    remove(folder / ".skillquay")
    yield Row(f"`{SHIP}`, {LARGE:,} new skills", bench.skillquay(SHIP, folder).once(), "`check`", check)

    for _ in range(RELEASES - 1):
        release_everything(bench, folder)
    bench.skillquay(SHIP, folder).timed()
    git(folder, "gc --quiet")
    case = f"`{SHIP}`, {len(git(folder, 'tag').splitlines()):,} tags, one change"
    yield one_change(bench, folder, case)
    yield one_change(bench, folder, f"{case} to a contract", in_contract=True)

    remote = bench.folder()
    git(folder, "clone --quiet --bare .", remote)
    git(folder, "remote add origin", remote)
    git(folder, "fetch --quiet origin")
    yield one_change(bench, folder, f"{case}, with a remote")
    yield Row("Of that, git's own: `git push` of one tag, both ends", push(folder, remote))


def release_everything(bench: Bench, folder: Path) -> None:
    for manifest in git(folder, "ls-files */skill.yaml */skill.json */SKILL.md").splitlines():
        append(folder / manifest, "\n")
    bench.skillquay("bump", folder).timed()
    commit(folder)
    bench.skillquay("release", folder).timed()


def one_change(bench: Bench, folder: Path, case: str, in_contract: bool = False) -> Row:
    handler, has_remote = first_handler(folder), bool(git(folder, "remote"))

    def change() -> None:
        text = handler.read_text()
        output = f"(TypedDict):\n    extra_{len(text)}: int\n"
        handler.write_text(text.replace("(TypedDict):\n", output) if in_contract else f"{text}# Changed.\n")
        commit(folder)
        if has_remote:
            git(folder, "push --quiet origin main")

    ours, check = side_by_side(bench.skillquay(SHIP, folder, change), bench.skillquay("check", folder))
    return Row(case, ours, "a full `check`", check, limit=2)


def push(folder: Path, remote: Path) -> Cost:
    git(folder, "tag --annotate --message Probe probe")
    undo = partial(git, remote, "update-ref -d refs/tags/probe")
    return alone(Command(["git", "push", "origin", "refs/tags/probe"], folder, reset=undo))

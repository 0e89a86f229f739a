"""What every group needs: the programs, and repositories to run them on."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benches.measure import ENVIRONMENT, Command

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "benches/peers"
TOOLS = ROOT / ".tools/bench"
VENV = TOOLS / "venv/bin"
LARGE = 10_000


@dataclass
class Bench:
    binary: Path
    shared: Path
    repositories: list[Path]
    scratch: Path
    long: bool

    def skillquay(self, line: str, folder: Path, reset: Callable[[], object] = lambda: None) -> Command:
        return Command([self.binary, *line.split()], folder, reset=reset)

    def folder(self) -> Path:
        """A new, empty folder, which goes when the group ends."""
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def generated(self, skills: int, kind: str | None = None) -> Path:
        """A generated repository. It is kept between runs, so only read it."""
        kept = TOOLS / "repositories" / f"{kind or 'mixed'}-{skills}"
        if not kept.exists():
            unfinished = kept.with_suffix(".unfinished")
            remove(unfinished)
            options = ["--skills", str(skills), *(["--kind", kind] if kind else [])]
            subprocess.run([sys.executable, self.shared / "tools/make_repo.py", unfinished, *options], check=True)
            git(unfinished, "gc --quiet")
            unfinished.rename(kept)
        return kept

    def clone(self, original: Path) -> Path:
        """A copy to write in, with no remote."""
        folder = self.folder()
        git(folder, "clone --quiet", original, ".")
        git(folder, "remote remove origin")
        return configured(folder)

    def repository(self, fill: Callable[[Path], object]) -> Path:
        """A new repository whose one commit holds what `fill` writes."""
        folder = self.folder()
        git(folder, "init --quiet --initial-branch=main")
        fill(folder)
        commit(configured(folder))
        return folder

    def own_skills(self) -> Path:
        """A repository that holds a copy of this project's skills."""
        return self.repository(lambda folder: shutil.copytree(ROOT / "skills", folder / "skills"))


def git(folder: Path, line: str, *more: str | Path) -> str:
    arguments = ["git", *line.split(), *more]
    return subprocess.run(arguments, cwd=folder, env=ENVIRONMENT, check=True, stdout=subprocess.PIPE, text=True).stdout


def configured(folder: Path) -> Path:
    for setting in ("user.name bench", "user.email bench@example.com", "gc.auto 0", "commit.gpgSign false"):
        git(folder, f"config {setting}")
    return folder


def commit(folder: Path) -> None:
    git(folder, "add --all")
    git(folder, "commit --quiet --message Change")


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def append(file: Path, text: str) -> None:
    with file.open("a") as opened:
        opened.write(text)


def first_handler(repository: Path) -> Path:
    return repository / git(repository, "ls-files */handler.py").splitlines()[0]

"""The cost of running a command."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

TOKEN = "bench"
# Nothing else is inherited, so no proxy, webhook, CI setting or option of a peer takes effect.
ENVIRONMENT = {
    "PATH": os.environ["PATH"] + ":/usr/sbin",
    "HOME": str(Path.home()),
    "LANG": "C.UTF-8",
    "DO_NOT_TRACK": "1",
    "SKILLQUAY_TOKEN": TOKEN,
    "BASELINE_TOKEN": TOKEN,
}
MOST_RUNS = 51
FEWEST_RUNS = 3


@dataclass(frozen=True)
class Cost:
    """Seconds and bytes. The CPU time is that of all threads and child processes, the kernel's share included."""

    wall: float
    cpu: float
    memory: int


def middle(costs: Sequence[Cost]) -> Cost:
    """The median times, and the highest peak."""
    return Cost(median(c.wall for c in costs), median(c.cpu for c in costs), max(c.memory for c in costs))


def total(costs: Sequence[Cost]) -> Cost:
    """The cost of doing one thing after another."""
    return Cost(sum(c.wall for c in costs), sum(c.cpu for c in costs), max(c.memory for c in costs))


@dataclass
class Command:
    arguments: Sequence[str | Path]
    folder: Path
    # A linter exits with 1 when it finds something.
    statuses: tuple[int, ...] = (0,)
    # Undoes a run, outside the measured time.
    reset: Callable[[], object] = lambda: None
    variables: dict[str, str] = field(default_factory=dict)

    def once(self) -> Cost:
        """One run, with its peak memory."""
        # A direct child would count this interpreter's memory as its own.
        with tempfile.NamedTemporaryFile("r") as peak:
            cost = self.timed(["/usr/bin/time", "--quiet", "--format=%M", f"--output={peak.name}"])
            return Cost(cost.wall, cost.cpu, int(peak.read()) * 1024)

    def timed(self, wrapper: Sequence[str] = ()) -> Cost:
        """One run, without its memory."""
        self.reset()
        # Output goes to a file, since some tools do less work when it goes to /dev/null.
        with tempfile.TemporaryFile() as output:
            started = time.perf_counter()
            process = subprocess.Popen(
                [*wrapper, *self.arguments],
                cwd=self.folder,
                env=ENVIRONMENT | self.variables,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - started
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in self.statuses:
                output.seek(0)
                said = output.read()[-2000:].decode(errors="replace")
                raise SystemExit(f"{' '.join(map(str, self.arguments))} exited with {process.returncode}:\n{said}")
        return Cost(wall, usage.ru_utime + usage.ru_stime, 0)


def side_by_side(*commands: Command, seconds: float = 2) -> list[Cost]:
    """Warms each command up, then runs them in turn for about `seconds`, so that any drift hits all alike."""
    peaks = [command.once().memory for command in commands]
    rounds: list[list[Cost]] = []
    deadline = time.monotonic() + seconds
    while len(rounds) < FEWEST_RUNS or (len(rounds) < MOST_RUNS and time.monotonic() < deadline):
        rounds.append([command.timed() for command in commands])
    costs = [middle(runs) for runs in zip(*rounds, strict=True)]
    return [Cost(cost.wall, cost.cpu, peak) for cost, peak in zip(costs, peaks, strict=True)]


def alone(command: Command) -> Cost:
    return side_by_side(command, seconds=0.3)[0]

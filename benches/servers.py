"""Servers on loopback, and what their processes cost."""

import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benches.bench import Bench
from benches.measure import ENVIRONMENT

HOST = "127.0.0.1"
START_SECONDS = 30


@dataclass
class Server:
    pid: int
    port: int

    def cpu(self) -> float:
        """Seconds that the server and its living descendants have used."""
        # The C library's clock_getcpuclockid, which Python lacks. It is far finer than the ticks in /proc.
        return sum(time.clock_gettime(~pid << 3 | 2) for pid in family(self.pid))

    def memory(self, field: str = "VmHWM") -> int:
        """Bytes in the server and its descendants: their peaks, or with `VmRSS` what they hold now."""
        lines = (line for pid in family(self.pid) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
        return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))


def family(pid: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            parent = int(stat.read_text().rpartition(")")[2].split()[1])
        except OSError:
            continue
        children.setdefault(parent, []).append(int(stat.parent.name))
    members = [pid]
    for member in members:
        members.extend(children.get(member, []))
    return members


@contextmanager
def serve(folder: Path, arguments: Callable[[int], Sequence[str | Path]]) -> Iterator[Server]:
    """Runs the command that `arguments` gives for a free port, until the block ends."""
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    log = folder.parent / f"server-{port}.log"
    with log.open("w") as output:
        process = subprocess.Popen(arguments(port), cwd=folder, env=ENVIRONMENT, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not is_listening(port):
            if process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"{arguments(port)[0]} did not start:\n{log.read_text()}")
            time.sleep(0.02)
        yield Server(process.pid, port)
    finally:
        process.terminate()
        process.wait()


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def router(bench: Bench, repository: Path, *options: str) -> AbstractContextManager[Server]:
    return serve(repository, lambda port: [bench.binary, "serve", "--listen", f"{HOST}:{port}", *options])


def redis(bench: Bench) -> AbstractContextManager[Server]:
    return serve(bench.folder(), lambda port: ["redis-server", "--bind", HOST, "--port", str(port), "--save", ""])


def nginx(bench: Bench, location: str, upstream: str = "") -> AbstractContextManager[Server]:
    """One worker with no access log, which answers every path as `location` says."""
    folder = bench.folder()

    def arguments(port: int) -> list[str | Path]:
        temporary = " ".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        site = f"server {{ listen {HOST}:{port}; location / {{ {location} }} }}"
        http = f"http {{ access_log off; keepalive_requests 100000000; {temporary} {upstream} {site} }}"
        (folder / "nginx.conf").write_text(f"daemon off; master_process off; pid nginx.pid; events {{}} {http}")
        return ["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]

    return serve(folder, arguments)

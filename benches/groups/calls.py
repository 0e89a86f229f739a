"""Calls through the router. The CPU time is that of the router and its sandboxed workers together."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benches import echo, servers
from benches.bench import LARGE, PEERS, Bench
from benches.load import MOST_CALLS, in_turn, load, loads, mcp
from benches.measure import Command, alone
from benches.servers import HOST, Server
from benches.table import Row

COLD = [f"cold-{index}" for index in range(21)]
# Two runs of the same thing differ by up to this much, so it stands for "no slower" and "flat".
SAME = 1.1


def run(bench: Bench) -> Iterator[Row]:
    with servers.nginx(bench, """default_type application/json; return 200 '{"text":"hihi","length":4}';""") as origin:

        def fill(folder: Path) -> None:
            echo.write(folder, "proxied", f"http://{HOST}:{origin.port}/")
            for name in ["echo", *COLD]:
                echo.write(folder, name)

        folder = bench.repository(fill)
        bench.skillquay("deploy", folder).timed()
        with servers.router(bench, folder) as router:
            yield proxied(bench, router, origin)
            yield from hosted(bench, router)
            yield among_many(bench, router)
            if bench.long:
                yield memory(router)
        with servers.router(bench, folder) as router:
            yield cold_start(bench, router)


def hosted(bench: Bench, router: Server) -> Iterator[Row]:
    baseline = bench.shared / "tools/baseline_router.py"
    with servers.serve(bench.folder(), lambda port: [sys.executable, baseline, f"--port={port}"]) as fastapi:
        ours, theirs = loads(echo.call(), router, fastapi)
    yield Row("A Python call", ours, "FastAPI, in process", theirs, "CPU", 0.5)
    with servers.serve(bench.folder(), lambda port: [sys.executable, PEERS / "mcp_server.py", str(port)]) as sdk:
        ours, theirs = loads(mcp("tools/call", {"name": "echo", "arguments": echo.INPUT}, "hihi"), router, sdk)
    yield Row("A Python call over MCP", ours, "the Python MCP SDK", theirs, "CPU", 0.2)


def proxied(bench: Bench, router: Server, origin: Server) -> Row:
    upstream = f"upstream origin {{ server {HOST}:{origin.port}; keepalive 64; keepalive_requests 100000000; }}"
    location = 'proxy_pass http://origin; proxy_http_version 1.1; proxy_set_header Connection "";'
    with servers.nginx(bench, location, upstream) as nginx:
        ours, theirs = loads(echo.call("proxied"), router, nginx)
    return Row("A proxied call", ours, "nginx", theirs, "CPU", 3)


def among_many(bench: Bench, router: Server) -> Row:
    folder = bench.clone(bench.generated(LARGE))
    echo.write(folder)
    bench.skillquay("deploy", folder).timed()
    with servers.router(bench, folder) as large:
        many, few = loads(echo.call(), large, router)
    return Row(f"A Python call, {LARGE:,} skills", many, f"{len(COLD) + 2} skills", few, "CPU", SAME)


def memory(router: Server) -> Row:
    before = replace(load(router, echo.call())[1], memory=router.memory("VmRSS"))
    calls, cost = 0, before
    while calls < MOST_CALLS:
        more, cost = load(router, echo.call(), seconds=5)
        calls += more
    after = replace(cost, memory=router.memory("VmRSS"))
    return Row(f"A Python call, after {calls:,} more", after, "before them", before, "memory", SAME)


def cold_start(bench: Bench, router: Server) -> Row:
    in_turn(router, [echo.call()])
    ours = in_turn(router, map(echo.call, COLD))
    # The same interpreter, without a version manager's script or the start-up hooks of global packages.
    theirs = alone(Command([sys.executable, "-c", "import json"], bench.folder()))
    return Row("The first call of a Python skill", ours, '`python3 -c "import json"`', theirs, limit=2)

"""Every other route, one request at a time, with many skills registered and with few."""

import json
from collections.abc import Iterator

from benches import echo, servers
from benches.bench import LARGE, Bench
from benches.load import Request, in_turn, mcp
from benches.table import Row

REPEATS = 15
PATHS = """/healthz /skills /skills?q=invoice+budget /skills/echo /skills/notes/files/SKILL.md /summary /commands?q=/ec
/openapi.json /metrics / /registry/state /registry/history""".split()
REQUESTS = {
    "POST /skills/echo/execute": echo.call(),
    "POST /commands": Request("/commands", json.dumps({"command": "/echo hi times=2"}), "hihi"),
    "POST /mcp tools/list": mcp("tools/list", {}, "inputSchema"),
    **{f"GET {path}": Request(path) for path in PATHS},
}
# The router keeps these answers until the next deploy.
CACHED = {"POST /mcp tools/list", "GET /skills", "GET /skills?q=invoice+budget", "GET /summary", "GET /openapi.json"}


def run(bench: Bench) -> Iterator[Row]:
    large, small = bench.clone(bench.generated(LARGE)), bench.own_skills()
    for folder in (large, small):
        echo.write(folder)
        (folder / "skills/notes").mkdir()
        (folder / "skills/notes/SKILL.md").write_text("---\nname: notes\ndescription: Takes notes.\n---\nBe brief.\n")
        bench.skillquay("deploy", folder).timed()
    with servers.router(bench, large) as many, servers.router(bench, small) as few:
        for name, request in REQUESTS.items():
            ours, theirs = (in_turn(router, [request]) for router in (many, few))
            if name in CACHED:
                yield Row(f"`{name}`, {LARGE:,} skills, the first time", ours, "this project's skills", theirs)
            ours, theirs = (in_turn(router, [request] * REPEATS) for router in (many, few))
            yield Row(f"`{name}`, {LARGE:,} skills", ours, "this project's skills", theirs)

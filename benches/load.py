"""Requests to a server: one at a time, or as a load from wrk."""

import http.client
import json
import subprocess
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from benches.bench import ROOT
from benches.measure import TOKEN, Cost, middle
from benches.servers import HOST, Server

CONNECTIONS = 32
SECONDS = 2
ROUNDS = 3
MOST_CALLS = 1_000_000


@dataclass
class Request:
    path: str
    body: str = ""
    # Text that a right answer holds.
    expected: str = ""
    extra_headers: dict[str, str] = field(default_factory=dict)

    @property
    def method(self) -> str:
        return "POST" if self.body else "GET"

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json", **self.extra_headers}


def mcp(method: str, parameters: dict[str, object], expected: str) -> Request:
    """A request under the protocol's revision of 2026-07-28, which needs no session."""
    version = "2026-07-28"
    meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": {**parameters, "_meta": meta}})
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": version, "Mcp-Method": method}
    name = {"Mcp-Name": str(parameters["name"])} if "name" in parameters else {}
    return Request("/mcp", body, expected, headers | name)


def in_turn(server: Server, requests: Iterable[Request]) -> Cost:
    """The cost of one request, when each is sent after the last was answered: the median wall time, the mean CPU."""
    connection = http.client.HTTPConnection(HOST, server.port, timeout=60)
    connection.connect()
    before, walls = server.cpu(), []
    for request in requests:
        started = time.perf_counter()
        connection.request(request.method, request.path, request.body.encode() or None, request.headers)
        reply = connection.getresponse()
        body = reply.read()
        walls.append(time.perf_counter() - started)
        if reply.status != 200 or request.expected.encode() not in body:
            raise SystemExit(f"{request.path} answered {reply.status}: {body[:500]!r}")
    cpu, memory = (server.cpu() - before) / len(walls), server.memory()
    connection.close()
    return middle([Cost(wall, cpu, memory) for wall in walls])


def load(server: Server, request: Request, seconds: int = SECONDS) -> tuple[int, Cost]:
    """How many calls were answered, and the cost of one. Its wall time is the inverse of the rate."""
    headers = [f"--header={name}: {value}" for name, value in request.headers.items()]
    options = ["--threads=1", f"--connections={CONNECTIONS}", f"--duration={seconds}s"]
    script = [f"--script={ROOT / 'benches/load.lua'}", f"http://{HOST}:{server.port}{request.path}", "--"]
    arguments = ["wrk", *options, *headers, *script, request.method, request.body, request.expected, str(MOST_CALLS)]
    before = server.cpu()
    said = subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True).stdout
    cpu = server.cpu() - before
    calls, microseconds, failures = map(int, said.splitlines()[-1].split())
    if failures or not calls:
        raise SystemExit(f"{failures} of {calls} calls of {request.path} failed:\n{said}")
    return calls, Cost(microseconds / 1e6 / calls, cpu / calls, server.memory())


def loads(request: Request, *servers: Server) -> list[Cost]:
    """The cost of a call to each server. They take the load in turn, once all are warm."""
    for server in servers:
        in_turn(server, [request])
        load(server, request, seconds=1)
    rounds = [[load(server, request)[1] for server in servers] for _ in range(ROUNDS)]
    return [middle(costs) for costs in zip(*rounds, strict=True)]

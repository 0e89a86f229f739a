"""Registering many skills in Redis: one batch through the router, beside one Lua script for each skill."""

import json
import time
from collections.abc import Iterator
from typing import Any

from redis import Redis

from benches import servers
from benches.bench import LARGE, Bench
from benches.load import ROUNDS, Request, in_turn
from benches.measure import TOKEN, Cost, middle
from benches.servers import HOST, Server
from benches.table import Row

ENTRIES = b"{skillquay}:entries"
BUNDLES = b"{skillquay}:bundles"
# What such a registry does for one skill: refuse a known version, store it, and point the name at it.
REGISTER = """
if redis.call('HSETNX', KEYS[1], ARGV[2], ARGV[3]) == 0 then return redis.error_reply('known version') end
redis.call('HSET', KEYS[2], ARGV[1], ARGV[2])
return redis.call('INCR', KEYS[3])
"""


def run(bench: Bench) -> Iterator[Row]:
    folder = bench.clone(bench.generated(LARGE))
    with servers.redis(bench) as store:
        client, option = Redis(HOST, store.port), f"--store=redis://{HOST}:{store.port}"
        with servers.router(bench, folder, option) as router:
            environment = {"router": f"http://{HOST}:{router.port}", "token": TOKEN, "preview": True}
            (folder / "deploy.yaml").write_text(json.dumps({"environments": {"bench": environment}}))
            deploy = bench.skillquay("deploy --env bench", folder).once()
        yield Row(f"`deploy` to a router on Redis, {LARGE:,} new skills: the client", deploy)

        entries = [json.loads(entry) for entry in client.hvals(ENTRIES)]
        batch = {"format": 1, "id": "bench", "base": 0, "source": "bench", "register": entries}
        request = Request("/registry/batch", json.dumps(batch), "revision")
        ours, theirs = [], []
        for _ in range(ROUNDS):
            # The bundles stay: a deploy uploads them before its batch, and the peer has none.
            client.delete(*(key for key in client.keys() if key != BUNDLES))
            theirs.append(one_by_one(client, store, entries))
            with servers.router(bench, folder, option) as router:
                before = store.cpu()
                cost = in_turn(router, [request])
                ours.append(Cost(cost.wall, cost.cpu + store.cpu() - before, cost.memory))
    yield Row(f"A batch of {len(entries):,} skills", middle(ours), "a Lua script for each", middle(theirs), limit=0.5)


def one_by_one(client: Redis, store: Server, entries: list[dict[str, Any]]) -> Cost:
    """As for the batch, the JSON is made beforehand and Redis's CPU time counts. The memory is Redis's."""
    rows = [(entry["spec"]["name"], entry["version"], json.dumps(entry)) for entry in entries]
    register = client.register_script(REGISTER)
    started, before = time.perf_counter(), time.process_time() + store.cpu()
    for row in rows:
        register(keys=[f"versions:{row[0]}", "live", "revision"], args=row)
    return Cost(time.perf_counter() - started, time.process_time() + store.cpu() - before, store.memory())

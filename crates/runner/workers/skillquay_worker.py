"""Loads one handler and answers calls to it, one at a time.

The runner's `worker.rs` describes the frames.
`os`, `json` and `typing` would each take longer to import than the interpreter takes to start,
so this module and `skillquay_values` do without them.
"""

from __future__ import annotations

import _thread
import sys
from time import perf_counter_ns

import skillquay_values as values

TYPE_CHECKING = False
if TYPE_CHECKING:
    import os
    from collections.abc import Callable
    from typing import Any
elif sys.platform == "win32":
    import os
else:
    import posix as os

RESULT, FAILURE = b"R", b"F"


class Context(dict):  # type: ignore[type-arg]
    """Serves both `ctx.trace_id` and `ctx["trace_id"]`."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Channel:
    """Takes the two pipes out of reach of `print` and `input`."""

    def __init__(self, reply_descriptor: int) -> None:
        self.requests = os.dup(0)
        self.replies = os.dup(reply_descriptor)
        os.close(reply_descriptor)
        os.dup2(2, 1)
        os.dup2(os.open("nul" if sys.platform == "win32" else "/dev/null", os.O_RDONLY), 0)
        self.received_at = perf_counter_ns()

    def receive(self) -> Any:
        frame = os.read(self.requests, 65536)
        size = int.from_bytes(frame[:4], "little") + 4
        if len(frame) < size:
            whole = bytearray(frame)
            while len(whole) < size:
                more = os.read(self.requests, size - len(whole))
                if not more:
                    os._exit(0)
                whole += more
                size = int.from_bytes(whole[:4], "little") + 4
            frame = bytes(whole)
        self.received_at = perf_counter_ns()
        return values.loads(frame[4:].decode())

    def send(self, tag: bytes, body: bytes) -> None:
        micros = min((perf_counter_ns() - self.received_at) // 1000, 0xFFFFFFFF)
        frame = (len(body) | micros << 32).to_bytes(8, "little") + tag + body
        while frame:
            frame = frame[os.write(self.replies, frame) :]


def import_handler(setup: dict[str, Any]) -> Any:
    """Imports the handler as part of a package, so that relative imports work too."""
    sys.path[:] = setup["own_folders"] + sys.path + setup["other_folders"]
    name, folder = "skillquay_bundle", setup["bundle"]
    *folders, file = setup["module"].split("/")
    package: Any = None
    for part in [None, *folders]:
        if part is not None:
            name, folder = f"{name}.{part.replace('.', '_')}", f"{folder}/{part}"
        package = sys.modules[name] = type(sys)(name)
        package.__path__, package.__package__ = [folder], name
    stem = file.rpartition(".")[0]
    module = sys.modules[f"{name}.{stem}"] = type(sys)(f"{name}.{stem}")
    # A helper that imports the handler's types by the plain name must get the same classes.
    sys.modules.setdefault(stem, module)
    module.__file__, module.__package__ = f"{folder}/{file}", name
    with open(module.__file__, "rb") as source:
        exec(compile(source.read(), module.__file__, "exec", dont_inherit=True), vars(module))
    return getattr(module, setup["function"])


def bind(function: Any, sources: list[Any]) -> tuple[Callable[[Any, Any], Any], Callable[[Any], Any]]:
    """Returns a function of the input and the context that calls the handler, and one for its result."""
    plain = function
    while hasattr(plain, "__wrapped__"):
        plain = plain.__wrapped__
    code = plain.__code__
    count = code.co_argcount + code.co_kwonlyargcount
    has_args, has_rest = bool(code.co_flags & 4), bool(code.co_flags & 8)
    names = code.co_varnames[:count] + code.co_varnames[count + has_args :][:has_rest]
    defaults = dict(zip(reversed(names[: code.co_argcount]), reversed(plain.__defaults__ or ())))
    defaults.update(plain.__kwdefaults__ or {})
    taken = {source["property"] for source in sources if isinstance(source, dict)}
    steps, namespace = [], plain.__globals__
    # pydantic's `validate_call` takes arguments by their aliases, and fills in their defaults itself.
    is_checked = hasattr(function, "raw_function")
    for index, (name, source) in enumerate(zip(names, sources)):
        key = source["property"] if isinstance(source, dict) else None
        hint = None if source == "context" else plain.__annotations__.get(name)
        make = values.types().checked_builder if is_checked else values.builder
        build = (values.types().rest_builder if source == "rest" else make)(hint, namespace)
        keyword = key if is_checked and key is not None else name
        steps.append((keyword, source, key, hint, build, defaults.get(name), index < code.co_posonlyargcount))

    def call(given: Any, context: Any) -> Any:
        positional, named = [], {}
        try:
            for keyword, source, key, hint, build, default, is_positional in steps:
                if key is not None and key in given:
                    value = build(given[key])
                elif key is not None and is_checked and not is_positional:
                    continue
                elif key is not None:
                    value = values.default(default, hint, namespace)
                elif source == "input":
                    value = build(given)
                elif source == "context":
                    value = Context(context)
                else:
                    rest = ((key, item) for key, item in given.items() if key not in taken)
                    named.update(build({key: item for key, item in rest if key not in names[:count]}))
                    continue
                if is_positional:
                    positional.append(value)
                else:
                    named[keyword] = value
        except Exception as error:
            if isinstance(error, (AttributeError, MemoryError)) or hasattr(error, "code"):
                raise
            raise refusal(error) from None
        return function(*positional, **named)

    if "pydantic" not in sys.modules:
        return call, values.unchanged
    return call, values.types().writer(plain.__annotations__.get("return"), namespace)


def refusal(error: BaseException) -> Exception:
    return values.Refusal("validation_error", f"the input was refused: {error}")


async def collect(items: Any) -> list[Any]:
    return [item async for item in items]


def describe(error: BaseException) -> bytes:
    if isinstance(error, MemoryError):
        return values.dumps({"out_of_memory": True})
    code = getattr(error, "code", None)
    code = getattr(code, "value", code)
    failure = {"kind": type(error).__name__, "message": str(error).encode(errors="replace").decode()}
    if isinstance(code, str):
        failure["code"] = code
    else:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_globals is globals():
            trace = trace.tb_next
        sys.__excepthook__(type(error), error.with_traceback(trace), trace)
    return values.dumps(failure)


def main() -> None:
    # A thread's whole stack counts against the memory limit, and the usual 8 MiB would allow few threads.
    _thread.stack_size(2 << 20)
    channel = Channel(int(sys.argv.pop()))
    channel.send(RESULT, b"")
    setup = channel.receive()
    try:
        call, write = bind(import_handler(setup), setup["parameters"])
    except BaseException as error:
        channel.send(FAILURE, describe(error))
        return
    channel.send(RESULT, b"")
    loop = None
    while True:
        given, context = channel.receive()
        try:
            result = call(given, context)
            if hasattr(result, "__anext__"):
                result = collect(result)
            elif hasattr(result, "__next__"):
                result = list(result)
            if hasattr(result, "__await__"):
                if loop is None:
                    import asyncio

                    loop = asyncio.new_event_loop()
                    asyncio.set_event_loop(loop)
                result = loop.run_until_complete(result)
            tag, body = RESULT, values.dumps(write(result))
        except BaseException as error:
            # `validate_call` titles its refusals with the function's name.
            is_refused = type(error).__name__ == "ValidationError" and getattr(error, "title", "") == setup["function"]
            tag, body = FAILURE, describe(refusal(error) if is_refused else error)
        channel.send(tag, body)

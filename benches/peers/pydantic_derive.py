"""Writes a schema.json beside each handler below the current folder, by running it and asking pydantic."""

import json
import runpy
import typing
from pathlib import Path

import typing_extensions
from pydantic import TypeAdapter

# Before Python 3.12, pydantic refuses the standard library's TypedDict.
vars(typing)["TypedDict"] = typing_extensions.TypedDict

for handler in Path().glob("skills/*/*/handler.py"):
    execute = runpy.run_path(str(handler))["execute"]
    output = TypeAdapter(typing.get_type_hints(execute)["return"])
    contract = {"input": TypeAdapter(execute).json_schema(), "output": output.json_schema(mode="serialization")}
    handler.with_name("schema.json").write_text(json.dumps(contract, indent=2))

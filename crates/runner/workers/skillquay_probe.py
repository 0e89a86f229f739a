"""Describes this interpreter, and compiles the worker so that no start has to."""

import json
import os
import py_compile
import sys

folder = os.path.dirname(__file__)
for name in ("worker", "values", "hints", "unions", "types"):
    py_compile.compile(os.path.join(folder, "skillquay_" + name + ".py"))
libraries = [os.path.join(sys.base_prefix, name) for name in ("lib", "lib64", "ssl")]
description = {
    "executable": os.path.realpath(sys.executable),
    "version": ".".join(map(str, sys.version_info[:3])),
    "reads": sys.path + libraries,
}
print(json.dumps(description))

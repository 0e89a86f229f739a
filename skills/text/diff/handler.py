import difflib
from typing import TypedDict


class Difference(TypedDict):
    patch: str
    """The changes as a unified diff; empty if the texts are the same."""
    added: int
    """The number of lines added."""
    removed: int
    """The number of lines removed."""


def execute(before: str, after: str, context_lines: int = 3) -> Difference:
    """Shows which lines differ between two versions of a text.

    Args:
        before: The earlier text.
        after: The later text.
        context_lines: How many unchanged lines to show around each change.
    """
    old, new = before.splitlines(), after.splitlines()
    lines = list(difflib.unified_diff(old, new, "before", "after", n=max(context_lines, 0), lineterm=""))
    marks = [line[:1] for line in lines[2:]]
    return {"patch": "\n".join(lines), "added": marks.count("+"), "removed": marks.count("-")}

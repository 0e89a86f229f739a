"""Judges which variant of a union a JSON value was meant as."""

from __future__ import annotations

from skillquay_hints import field_hints, is_literal, is_record, is_union, resolve
from skillquay_values import is_written_as_text, loaded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from skillquay_hints import Namespace

# Each level of a recursive union multiplies the work, so a value is not searched to its end.
DEPTH = 6
SCALARS: dict[Any, Any] = {float: (int, float), int: (int, float), str: str, bool: bool, type(None): type(None)}
FIELDS: dict[Any, dict[str, Any]] = {}


def fit(hint: Any, value: Any, namespace: Namespace, depth: int = DEPTH) -> int:
    """How well a value suits a resolved type: 0 for not at all, and more for each part that it explains."""
    kind = getattr(hint, "__origin__", hint)
    if is_literal(hint):
        return 2 * any(value == getattr(item, "value", item) for item in hint.__args__)
    if depth == 0:
        return 1
    if is_union(hint):
        return max(fit(resolve(variant, namespace), value, namespace, depth - 1) for variant in hint.__args__)
    if not isinstance(kind, type) or getattr(kind, "__pydantic_root_model__", False):
        return 1
    if kind in SCALARS:
        return 2 * isinstance(value, SCALARS[kind])
    if is_written_as_text(kind) or hasattr(kind, "fromisoformat") or issubclass(kind, bytes):
        return int(not isinstance(value, (list, dict)))
    if hasattr(kind, "_fields"):
        return int(isinstance(value, (list, dict)))
    if is_record(kind) or hasattr(kind, "model_fields"):
        return record_fit(kind, value, namespace, depth - 1)
    if hasattr(kind, "__iter__") and not issubclass(kind, (str, loaded("enum", "Enum"))):
        return collection_fit(kind, getattr(hint, "__args__", ()), value, namespace, depth - 1)
    return 1


def record_fit(kind: Any, value: Any, namespace: Namespace, depth: int) -> int:
    """Only a tag rules a record out, since an alias or a validator may take what its annotation does not."""
    if not isinstance(value, dict):
        return 0
    if kind not in FIELDS:
        FIELDS[kind] = {name: resolve(*hint) for name, hint in field_hints(kind, []).items()}
    given = [(hint, value[name]) for name, hint in FIELDS[kind].items() if name in value]
    if any(is_literal(hint) and not fit(hint, item, namespace) for hint, item in given):
        return 0
    if not value.keys() >= getattr(kind, "__required_keys__", set()):
        return 1
    return 1 + sum(1 + fit(hint, item, namespace, depth) for hint, item in given)


def collection_fit(kind: Any, arguments: tuple[Any, ...], value: Any, namespace: Namespace, depth: int) -> int:
    """Every item must fit, which tells `list[str]` from `list[str | Stop]`."""
    if not isinstance(value, dict if hasattr(kind, "keys") else list):
        return 0
    hints = [resolve(argument, namespace) for argument in arguments if argument is not ...] or [object]
    pairs: Iterable[tuple[Any, Any]]
    if kind is tuple and arguments and ... not in arguments:
        if len(hints) != len(value):
            return 0
        pairs = zip(hints, value)
    elif isinstance(value, dict):
        pairs = ((hints[1] if len(hints) == 2 else object, item) for item in value.values())
    else:
        pairs = ((hints[0], item) for item in value)
    scores = [fit(hint, item, namespace, depth) for hint, item in pairs]
    return (1 + sum(scores)) * all(scores)

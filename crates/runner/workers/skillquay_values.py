"""Converts between JSON and the values that handlers take and return.

A class can only be in use once its module has been imported, so this module looks in `sys.modules`
and imports next to nothing itself.
"""

from __future__ import annotations

import _json
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

TEXT_MODULES = ("decimal", "fractions", "ipaddress", "pathlib", "uuid", "zoneinfo")


class Refusal(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class ScannerOptions:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loaded(module: str, name: str) -> Any:
    """The class, for `isinstance` and `issubclass`; nothing matches if it was never imported."""
    return getattr(sys.modules.get(module), name, ())


def to_plain(value: Any) -> Any:
    """Takes one step from a value that JSON lacks towards one that it has."""
    if isinstance(value, loaded("enum", "Enum")):
        return value.value
    if hasattr(value, "__pydantic_serializer__"):
        return value.__pydantic_serializer__.to_python(value, mode="json", by_alias=True)
    if hasattr(value, "__dataclass_fields__"):
        return {field.name: getattr(value, field.name) for field in sys.modules["dataclasses"].fields(value)}
    if hasattr(value, "__attrs_attrs__"):
        return {attrs_key(field): getattr(value, field.name) for field in value.__attrs_attrs__}
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if isinstance(value, loaded("datetime", "timedelta")):
        seconds = f"{abs(value.total_seconds()):f}".rstrip("0").rstrip(".")
        return f"{'-' if value.days < 0 else ''}PT{seconds}S"
    if isinstance(value, (bytes, bytearray)):
        return value.decode()
    if isinstance(value, (set, frozenset)):
        try:
            return sorted(value)
        except TypeError:
            return list(value)
    if is_written_as_text(type(value)):
        return str(value)
    if isinstance(value, loaded("re", "Pattern")):
        return value.pattern
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "keys"):
        return dict(value)
    if hasattr(value, "__iter__"):
        return list(value)
    if "pydantic_core" in sys.modules:
        return sys.modules["pydantic_core"].to_jsonable_python(value)
    raise TypeError(f"`{type(value).__name__}` has no JSON form")


def attrs_key(field: Any) -> str:
    """The property for a field of an attrs class: the `alias` that its author gave it, or else its name."""
    alias = getattr(field, "alias", None)
    return str(field.name if alias in (None, field.name.lstrip("_")) else alias)


def is_written_as_text(kind: type) -> bool:
    return kind is complex or kind.__module__.partition(".")[0] in TEXT_MODULES


def with_plain_keys(value: Any) -> Any:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, dict):
        return {with_plain_keys(key): with_plain_keys(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [with_plain_keys(item) for item in value]
    return with_plain_keys(to_plain(value))


native: Any = _json
scan = native.make_scanner(ScannerOptions)
encode = native.make_encoder(None, to_plain, native.encode_basestring, None, ":", ",", False, False, False)


def loads(text: str) -> Any:
    return scan(text, 0)[0]


def dumps(value: Any) -> bytes:
    try:
        try:
            return "".join(encode(value, 0)).encode()
        except TypeError:
            return "".join(encode(with_plain_keys(value), 0)).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise Refusal("invalid_output", f"the output cannot be written as JSON: {error}") from None


def default(declared: Any, hint: Any, namespace: dict[str, Any]) -> Any:
    """What a parameter gets when its property is absent. A pydantic `Field` may say, in either place."""
    if "pydantic" not in sys.modules:
        return declared
    is_field = type(declared).__name__ == "FieldInfo"
    if declared is not None and not is_field:
        return declared
    from skillquay_hints import rules

    for field in (declared, *rules(hint, namespace)):
        if type(field).__name__ == "FieldInfo" and not field.is_required():
            return field.get_default(call_default_factory=True)
    return None


def unchanged(value: Any) -> Any:
    return value


def whole_number(value: Any) -> Any:
    """JSON Schema counts `2.0` as an integer, but `range` does not."""
    return int(value) if type(value) is float and value.is_integer() else value


def builder(hint: Any, namespace: dict[str, Any]) -> Callable[[Any], Any]:
    """A function that makes the annotated type from JSON which the router has validated."""
    if hint in (int, "int"):
        return whole_number
    if hint in (None, str, bool, float, dict, list, "str", "bool", "float", "dict", "list"):
        return unchanged
    build: Callable[[Any], Any] = types().builder(hint, namespace)
    return build


def types() -> Any:
    """Handlers with only plain parameters start without this module."""
    import skillquay_types

    return skillquay_types

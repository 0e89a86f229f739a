"""Builds the types that a handler's annotations name: dataclasses, enums, models and the like."""

from __future__ import annotations

import sys

from skillquay_hints import (
    field_hints,
    has_pydantic_rules,
    is_literal,
    is_pydantic,
    is_record,
    is_union,
    parts,
    resolve,
)
from skillquay_unions import fit
from skillquay_values import attrs_key, dumps, is_written_as_text, loaded, loads, unchanged, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from skillquay_hints import Namespace

    Build = Callable[[Any], Any]

CONTAINERS = {"set": set, "Set": set, "MutableSet": set, "frozenset": frozenset}


def pydantic_adapter(hint: Any) -> Any:
    # Before Python 3.12, pydantic refuses a `typing.TypedDict` only because it cannot see a base's settings.
    make = sys.modules["pydantic"].TypeAdapter
    getattr(sys.modules.get("pydantic._internal._generate_schema"), "__dict__", {})["_SUPPORTS_TYPEDDICT"] = True
    return make(hint)


def writer(hint: Any, namespace: Namespace) -> Build:
    """Has pydantic write a result as the declared type, with that type's aliases and serializers."""
    try:
        found = parts(hint, namespace)
        if loaded("pydantic", "BaseModel") in found or not any(map(is_pydantic, found)):
            return unchanged
        adapter = pydantic_adapter(found[0])
    except Exception:
        return unchanged

    def write(value: Any) -> Any:
        try:
            return adapter.dump_python(value, mode="json", by_alias=True, warnings="error")
        except Exception:
            # A value of another type, such as a `dict` for a model, may still fit the contract.
            return value

    return write


def checked_builder(hint: Any, namespace: Namespace) -> Build:
    """For a parameter that `validate_call` will see: validators that are not part of a class must run only once."""
    return unchanged if any(map(has_pydantic_rules, parts(hint, namespace))) else builder(hint, namespace)


def rest_builder(hint: Any, namespace: Namespace) -> Build:
    """Builds all of `**kwargs`, whose annotation is the type of each value unless it is an `Unpack`."""
    hint = resolve(hint, namespace)
    if getattr(getattr(hint, "__origin__", None), "_name", None) == "Unpack":
        return builder(hint.__args__[0], namespace)
    build = builder(hint, namespace)
    return lambda rest: {key: build(item) for key, item in rest.items()}


def builder(hint: Any, namespace: Namespace) -> Build:
    """Waits for the first value before it looks inside a type, since types may refer to themselves."""
    made: list[Build] = []

    def build(value: Any) -> Any:
        if not made:
            plain = resolve(hint, namespace)
            made.extend([make_builder(plain, namespace), make_null_builder(plain)])
        return made[value is None](value)

    return build


def make_null_builder(hint: Any) -> Build:
    """`null` is `None`, unless a validator or an enum's member stands for it."""
    if has_pydantic_rules(hint):
        return make_builder(hint, {})
    members: Any = hint if isinstance(hint, type) and issubclass(hint, loaded("enum", "Enum")) else ()
    member = next((member for member in members if member.value is None), None)
    return lambda _: member


def make_builder(hint: Any, namespace: Namespace) -> Build:
    kind, arguments = getattr(hint, "__origin__", hint), getattr(hint, "__args__", ())
    if is_pydantic(hint):
        try:
            adapter = pydantic_adapter(hint)
            return lambda value: adapter.validate_json(dumps(value))
        except Exception:
            # A class that is not pydantic's own may hold a type that pydantic refuses.
            if not is_record(kind):
                raise
    if is_union(hint):
        return union_builder([resolve(argument, namespace) for argument in arguments], namespace)
    if is_literal(hint):
        members = {item.value: item for item in arguments if hasattr(item, "value")}
        return lambda value: members.get(value, value)
    if not isinstance(kind, type) or kind in (object, str, bool, float):
        return unchanged
    if kind is int:
        return whole_number
    if kind in (bytes, bytearray):
        return lambda value: kind(value.encode())
    construct: Any = kind
    if issubclass(kind, loaded("enum", "Enum")):
        tuples = {dumps(member): member for member in construct if isinstance(member.value, tuple)}
        return lambda value: construct(tuples.get(dumps(value), value) if isinstance(value, list) else value)
    if is_written_as_text(kind):
        return lambda value: construct(str(value))
    if hasattr(kind, "fromisoformat"):
        return lambda value: kind.fromisoformat(plain_timestamp(value))
    if issubclass(kind, loaded("datetime", "timedelta")):
        return duration
    if issubclass(kind, loaded("re", "Pattern")):
        return lambda value: sys.modules["re"].compile(value)
    if is_record(kind):
        return record_builder(kind, [resolve(argument, namespace) for argument in arguments])
    return container_builder(kind, arguments, namespace)


def container_builder(kind: Any, arguments: tuple[Any, ...], namespace: Namespace) -> Build:
    items = [builder(argument, namespace) for argument in arguments if argument is not ...] or [unchanged]
    if hasattr(kind, "keys"):
        key_kind = resolve(arguments[0], namespace) if len(arguments) == 2 else str
        is_number = isinstance(key_kind, type) and issubclass(key_kind, (int, float))
        build_key, build_item = (items[0], items[1]) if len(items) == 2 else (unchanged, unchanged)
        mapping = kind if kind.__name__ in ("Counter", "OrderedDict") else unchanged
        if kind.__name__ == "defaultdict":
            item_kind = resolve(arguments[-1], namespace) if arguments else None
            item_kind = getattr(item_kind, "__origin__", item_kind)
            factory = item_kind if item_kind in (list, dict, set, tuple, str, int, float, bool) else None
            mapping = lambda entries: kind(factory, entries)  # noqa: E731

        def build_entry(key: str, item: Any) -> tuple[Any, Any]:
            is_json = is_number and (key.lstrip("-")[:1].isdigit() or key in ("true", "false"))
            return build_key(loads(key) if is_json else key), build_item(item)

        return lambda value: mapping(dict(build_entry(*entry) for entry in value.items()))
    if kind is tuple and arguments and ... not in arguments:
        return lambda value: tuple(build(item) for build, item in zip(items, value))
    collect = kind if kind.__name__ in ("tuple", "deque") else CONTAINERS.get(kind.__name__, list)
    return lambda value: collect(map(items[0], value)) if isinstance(value, list) else value


def record_builder(kind: Any, arguments: list[Any]) -> Build:
    fields = {name: builder(*hint) for name, hint in field_hints(kind, arguments).items()}
    if hasattr(kind, "__total__"):
        return lambda value: {key: fields.get(key, unchanged)(item) for key, item in value.items()}
    if hasattr(kind, "_fields"):
        fields = {name: fields.get(name, unchanged) for name in kind._fields}
    for name, field in getattr(kind, "__dataclass_fields__", {}).items():
        if not field.init or "ClassVar" in str(field.type):
            del fields[name]
    keywords = {name: name for name in fields}
    if hasattr(kind, "__attrs_attrs__"):
        # attrs takes a private field without its underscore.
        taken = [field for field in kind.__attrs_attrs__ if field.init]
        fields = {attrs_key(field): fields.get(field.name, unchanged) for field in taken}
        keywords = {attrs_key(field): getattr(field, "alias", field.name.lstrip("_")) for field in taken}

    def build(value: Any) -> Any:
        given = zip(fields, value) if isinstance(value, list) else value.items()
        return kind(**{keywords[key]: fields[key](item) for key, item in given if key in fields})

    return build


def union_builder(variants: list[Any], namespace: Namespace) -> Build:
    builders = [(variant, builder(variant, namespace)) for variant in variants if variant is not type(None)]
    if len(builders) == 1:
        return builders[0][1]

    def build(value: Any) -> Any:
        scored = [(fit(variant, value, namespace), build) for variant, build in builders]
        refusal: Exception = ValueError("the value fits no variant of its type")
        for _, build in sorted((pair for pair in scored if pair[0]), key=lambda pair: -pair[0]):
            try:
                return build(value)
            except (ValueError, TypeError, AttributeError, ArithmeticError) as error:
                refusal = ValueError(error)
        raise refusal

    return build


def plain_timestamp(text: str) -> str:
    """Before 3.11, Python reads neither `Z` nor a fraction of any length."""
    whole, dot, rest = text.upper().replace("Z", "+00:00").partition(".")
    offset = rest.lstrip("0123456789")
    return whole + (dot and f".{rest[: len(rest) - len(offset)]:0<6.6}{offset}")


def duration(value: Any) -> Any:
    """Reads seconds or an ISO 8601 duration; a year is 365 days and a month 30."""
    import datetime
    import re

    if not isinstance(value, str):
        return datetime.timedelta(seconds=value)
    date, _, time = value.partition("T")
    amounts = re.findall(r"([\d.]+)([YMWD])", date) + re.findall(r"([\d.]+)([hms])", time.lower())
    if not amounts:
        raise ValueError(f"`{value}` is not an ISO 8601 duration")
    seconds = {"Y": 31536000, "M": 2592000, "W": 604800, "D": 86400, "h": 3600, "m": 60, "s": 1}
    total = sum(float(number) * seconds[unit] for number, unit in amounts)
    return datetime.timedelta(seconds=-total if value.startswith("-") else total)

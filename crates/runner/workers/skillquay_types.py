"""Builds the types that a handler's annotations name: dataclasses, enums, models and the like."""

from __future__ import annotations

import sys

from skillquay_values import attrs_key, dumps, is_written_as_text, loaded, loads, unchanged, whole_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Build = Callable[[Any], Any]
    Namespace = dict[str, Any]

CONTAINERS = {"set": set, "Set": set, "MutableSet": set, "frozenset": frozenset}
JSON_TYPES: dict[Any, Any] = {float: (int, float), int: (int, float), type(None): type(None)}
JSON_TYPES.update({kind: kind for kind in (str, bool, list, dict)})


def resolve(hint: Any, namespace: Namespace) -> Any:
    """Follows quoted names, aliases and wrappers to the type that they stand for."""
    for _ in range(32):
        origin = getattr(hint, "__origin__", None)
        if isinstance(hint, str):
            try:
                hint = eval(hint, namespace)
            except Exception:
                # A name imported only for type checkers leaves the value as JSON.
                return object
        elif isinstance(hint, type) and origin is None:
            break
        elif hasattr(hint, "__forward_arg__"):
            hint = hint.__forward_arg__
        elif hasattr(hint, "__metadata__") and not has_pydantic_rules(hint):
            hint = origin
        elif getattr(origin, "_name", None) in ("Required", "NotRequired", "ReadOnly", "Final"):
            hint = hint.__args__[0]
        elif hasattr(hint, "__supertype__"):
            hint = hint.__supertype__
        elif hasattr(hint, "__value__"):
            names = [name.__name__ for name in getattr(hint, "__type_params__", ())]
            given = [resolve(argument, namespace) for argument in getattr(hint, "__args__", ())]
            hint, namespace = hint.__value__, {**namespace, **dict(zip(names, given))}
        elif getattr(hint, "_name", None) == "Self":
            return namespace.get("__class__", object)
        elif type(hint).__name__ == "InitVar":
            hint = hint.type
        elif type(hint).__name__ == "TypeVar":
            bound = namespace.get(hint.__name__, hint)
            hint = object if type(bound).__name__ == "TypeVar" else bound
        else:
            break
    variables = getattr(hint, "__parameters__", ()) if hasattr(hint, "__args__") else ()
    if variables and all(type(variable).__name__ == "TypeVar" for variable in variables):
        return hint[tuple(resolve(variable, namespace) for variable in variables)]
    return type(None) if hint is None else hint


def has_pydantic_rules(hint: Any) -> bool:
    return any(
        hasattr(rule, "__get_pydantic_core_schema__") or type(rule).__name__ == "StringConstraints"
        for rule in getattr(hint, "__metadata__", ())
    )


def is_pydantic(hint: Any) -> bool:
    """Whether pydantic gives the type its meaning, as it does to a dataclass that has a `Field`."""
    kind = getattr(hint, "__origin__", hint)
    if "pydantic" not in sys.modules:
        return False
    marks = ("__pydantic_validator__", "__get_pydantic_core_schema__", "__pydantic_config__")
    if has_pydantic_rules(hint) or any(hasattr(kind, mark) for mark in marks):
        return True
    if not hasattr(kind, "__dataclass_fields__"):
        return False
    declared = [field.default for field in kind.__dataclass_fields__.values()]
    declared += [rule for field in field_hints(kind, []).values() for rule in rules(*field)]
    return any(type(item).__name__ == "FieldInfo" for item in declared)


def rules(hint: Any, namespace: Namespace) -> tuple[Any, ...]:
    """What an `Annotated` holds beside its type."""
    try:
        return getattr(eval(hint, namespace) if isinstance(hint, str) else hint, "__metadata__", ())
    except Exception:
        return ()


def parts(hint: Any, namespace: Namespace) -> list[Any]:
    """A type and all the types in its brackets. The limit ends an alias that refers to itself."""
    found = [resolve(hint, namespace)]
    for part in found:
        if len(found) < 64 and not is_literal(part):
            found += [resolve(argument, namespace) for argument in getattr(part, "__args__", ())]
    return found


def writer(hint: Any, namespace: Namespace) -> Build:
    """Has pydantic write a result as the declared type, so that a subclass's further fields stay out."""
    try:
        found = parts(hint, namespace)
        if loaded("pydantic", "BaseModel") in found or not any(map(is_pydantic, found)):
            return unchanged
        adapter = sys.modules["pydantic"].TypeAdapter(found[0])
    except Exception:
        return unchanged

    def write(value: Any) -> Any:
        try:
            return adapter.dump_python(value, mode="json", by_alias=True, warnings="error")
        except Exception:
            # A value of another type, such as a `dict` for a model, may still fit the contract.
            return value

    return write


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


def is_union(hint: Any) -> bool:
    origin = getattr(hint, "__origin__", None)
    return type(hint).__name__ in ("UnionType", "Union") or getattr(origin, "_name", None) == "Union"


def is_literal(hint: Any) -> bool:
    return getattr(getattr(hint, "__origin__", None), "_name", None) == "Literal"


def make_builder(hint: Any, namespace: Namespace) -> Build:
    kind, arguments = getattr(hint, "__origin__", hint), getattr(hint, "__args__", ())
    if is_pydantic(hint):
        try:
            adapter = sys.modules["pydantic"].TypeAdapter(hint)
            return lambda value: adapter.validate_json(dumps(value))
        except Exception:
            # A dataclass may hold what pydantic refuses, such as `typing.TypedDict` before Python 3.12.
            if not hasattr(kind, "__dataclass_fields__"):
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
    if any(hasattr(kind, mark) for mark in ("__dataclass_fields__", "__attrs_attrs__", "__total__", "_fields")):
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


def type_arguments(kind: Any, arguments: list[Any]) -> dict[Any, Namespace]:
    """What the type variables stand for in a class and in each of its generic bases."""
    own = {name.__name__: item for name, item in zip(getattr(kind, "__parameters__", ()), arguments)}
    bound = {kind: own}
    namespace = {**getattr(sys.modules.get(kind.__module__), "__dict__", {}), **own}
    for base in vars(kind).get("__orig_bases__", kind.__bases__):
        origin = getattr(base, "__origin__", base)
        if isinstance(origin, type) and origin is not object:
            given = [resolve(argument, namespace) for argument in getattr(base, "__args__", ())]
            bound = {**type_arguments(origin, given), **bound}
    return bound


def field_hints(kind: Any, arguments: list[Any]) -> dict[str, tuple[Any, Namespace]]:
    """Each field's annotation, with the names that were in view where it was written."""
    bound = type_arguments(kind, arguments)
    # A `TypedDict` holds the fields of its bases as its own.
    inherited = {name: item for names in bound.values() for name, item in names.items()}
    hints = {}
    for base in reversed(kind.__mro__):
        namespace = {**getattr(sys.modules.get(base.__module__), "__dict__", {}), **inherited}
        namespace.update(bound.get(base, {}), __class__=kind)
        namespace.update({name: item for name, item in vars(base).items() if isinstance(item, type)})
        hints.update({name: (hint, namespace) for name, hint in getattr(base, "__annotations__", {}).items()})
    return hints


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


def fit(hint: Any, value: Any, namespace: Namespace) -> int:
    """How well a value suits one variant of a union: 0 for not at all, and more for each field."""
    kind = getattr(hint, "__origin__", hint)
    if is_literal(hint):
        return 2 * any(value == getattr(item, "value", item) for item in hint.__args__)
    if kind in JSON_TYPES:
        return min(2, items_fit(hint, value, namespace)) * isinstance(value, JSON_TYPES[kind])
    if not isinstance(kind, type) or hasattr(kind, "__pydantic_root_model__") and kind.__pydantic_root_model__:
        return 1
    if is_written_as_text(kind) or hasattr(kind, "fromisoformat"):
        return int(not isinstance(value, (list, dict)))
    marks = ("__dataclass_fields__", "__attrs_attrs__", "__total__", "model_fields")
    if not any(hasattr(kind, mark) for mark in marks):
        if hasattr(kind, "__iter__") and not issubclass(kind, (str, bytes, loaded("enum", "Enum"))):
            is_alike = isinstance(value, dict if hasattr(kind, "keys") else (list, dict))
            return int(is_alike and items_fit(hint, value, namespace) > 0)
        return 1
    if not isinstance(value, dict) or not value.keys() >= getattr(kind, "__required_keys__", set()):
        return 0
    fields = {name: resolve(*hint) for name, hint in field_hints(kind, []).items() if name in value}
    if any(is_literal(field) and not fit(field, value[name], namespace) for name, field in fields.items()):
        return 0
    return 1 + sum(1 + fit(field, value[name], namespace) for name, field in fields.items())


def items_fit(hint: Any, value: Any, namespace: Namespace) -> int:
    """The fit of a collection's first item, which tells `list[str]` from `list[Stop]`."""
    arguments = getattr(hint, "__args__", ())
    if not arguments or not value or not isinstance(value, (list, dict)):
        return 2
    place, items = (-1, value.values()) if isinstance(value, dict) else (0, value)
    kind = resolve(arguments[place], namespace)
    if kind in (object, loaded("typing", "Any")) or is_union(kind):
        return 2
    return fit(kind, next(iter(items)), namespace)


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
    parts = re.findall(r"([\d.]+)([YMWD])", date) + re.findall(r"([\d.]+)([hms])", time.lower())
    if not parts:
        raise ValueError(f"`{value}` is not an ISO 8601 duration")
    seconds = {"Y": 31536000, "M": 2592000, "W": 604800, "D": 86400, "h": 3600, "m": 60, "s": 1}
    total = sum(float(number) * seconds[unit] for number, unit in parts)
    return datetime.timedelta(seconds=-total if value.startswith("-") else total)

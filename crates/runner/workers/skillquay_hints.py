"""Reads annotations: what a name stands for, what a class's fields are, and what pydantic has a say in."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Namespace = dict[str, Any]

MOST_PARTS = 256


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
        elif is_qualified(hint):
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
    """Whether pydantic gives the type its meaning, as it does to a dataclass or `TypedDict` with a `Field`."""
    kind = getattr(hint, "__origin__", hint)
    if "pydantic" not in sys.modules:
        return False
    marks = ("__pydantic_validator__", "__get_pydantic_core_schema__", "__pydantic_config__")
    if has_pydantic_rules(hint) or any(hasattr(kind, mark) for mark in marks):
        return True
    if not is_record(kind):
        return False
    declared = [field.default for field in getattr(kind, "__dataclass_fields__", {}).values()]
    declared += [rule for field in field_hints(kind, []).values() for rule in rules(*field)]
    return any(type(item).__name__ == "FieldInfo" for item in declared)


def rules(hint: Any, namespace: Namespace) -> tuple[Any, ...]:
    """What an `Annotated` holds beside its type."""
    try:
        hint = getattr(hint, "__forward_arg__", hint)
        hint = eval(hint, namespace) if isinstance(hint, str) else hint
    except Exception:
        return ()
    return rules(hint.__args__[0], namespace) if is_qualified(hint) else getattr(hint, "__metadata__", ())


def parts(hint: Any, namespace: Namespace) -> list[Any]:
    """A type and all the types in its brackets and fields. The limit ends a type that expands for ever."""
    found = [resolve(hint, namespace)]
    for part in found:
        inner = [] if is_literal(part) else [(argument, namespace) for argument in getattr(part, "__args__", ())]
        kind = getattr(part, "__origin__", part)
        if is_record(kind):
            inner += field_hints(kind, []).values()
        for item in (resolve(*field) for field in inner):
            if len(found) < MOST_PARTS and item not in found:
                found.append(item)
    return found


def is_union(hint: Any) -> bool:
    origin = getattr(hint, "__origin__", None)
    return type(hint).__name__ in ("UnionType", "Union") or getattr(origin, "_name", None) == "Union"


def is_qualified(hint: Any) -> bool:
    origin = getattr(hint, "__origin__", None)
    return getattr(origin, "_name", None) in ("Required", "NotRequired", "ReadOnly", "Final")


def is_record(kind: Any) -> bool:
    """Whether the class is a dataclass, an attrs class, a `TypedDict` or a `NamedTuple`."""
    marks = ("__dataclass_fields__", "__attrs_attrs__", "__total__", "_fields")
    return isinstance(kind, type) and any(hasattr(kind, mark) for mark in marks)


def is_literal(hint: Any) -> bool:
    return getattr(getattr(hint, "__origin__", None), "_name", None) == "Literal"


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

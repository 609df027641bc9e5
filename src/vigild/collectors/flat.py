"""Nested JSON as flat fields."""

from collections.abc import Iterable
from typing import Any

from vigild.collectors.protocol import MAX_NAME
from vigild.collectors.readings import BadInputError
from vigild.collectors.records import Roles, is_identity, roles_of

MAX_DEPTH = 16
MAX_ITEMS = 10_000
NESTED = frozenset([dict, list])


def flatten(document: dict[str, Any] | list[Any]) -> dict[str, Any]:
    """Join the keys and positions on the way to each value with dots.

    >>> flatten({"a": {"b": 1, "c": [2, 3]}})
    {'a.b': 1, 'a.c.0': 2, 'a.c.1': 3}

    Objects in a list go by their own names, where they have them.

    >>> flatten({"tags": [{"id": "flow", "v": 2, "q": True}], "ports": [{"name": "wan", "rx": 5}]})
    {'tags.flow': 2, 'ports.wan.rx': 5}
    """
    if type(document) is dict and is_flat(document):
        return document
    flat: dict[str, Any] = {}
    _walk(document, "", MAX_DEPTH, flat)
    return flat


def is_flat(document: dict[str, Any]) -> bool:
    return (
        NESTED.isdisjoint(map(type, document.values())) and len(document) <= MAX_ITEMS and "" not in document
    )


def _walk(node: dict[str, Any] | list[Any], prefix: str, depth: int, flat: dict[str, Any]) -> None:
    if not depth:
        raise BadInputError("too_deep", f"nested more than {MAX_DEPTH} levels deep")
    if len(prefix) > MAX_NAME:
        raise BadInputError("too_large", f"a name is longer than {MAX_NAME} characters")
    if len(flat) + len(node) > MAX_ITEMS:
        raise BadInputError("too_many_features", f"more than {MAX_ITEMS:,} fields in one message")
    for key, value in node.items() if isinstance(node, dict) else _entries(node):
        if type(value) is dict or type(value) is list:
            _walk(value, f"{prefix}{key}.", depth - 1, flat)
        else:
            flat[f"{prefix}{key}" or "value"] = value


def item_names(items: list[Any]) -> list[str] | None:
    """What each object in a list calls itself, if all do. Units and ids tell namesakes apart."""
    if not items or not all(type(item) is dict for item in items):
        return None
    names = [_own_name(item, roles_of(item)) for item in items]
    if not all(names):
        return None
    ids: dict[str, set[str]] = {}
    for name, item in zip(names, items, strict=True):
        ids.setdefault(name, set()).add(_detail(item))
    return [f"{n}.{_detail(i)}" if len(ids[n]) > 1 else n for n, i in zip(names, items, strict=True)]


def _own_name(item: dict[str, Any], roles: Roles) -> str:
    label = roles.label(item)
    keys = (key for key in (*roles.devices, *roles.parts) if key not in roles.names)
    owners = [item[key] for key in keys if is_identity(key, item[key])]
    if label:
        return ".".join(
            [*(owner for owner in owners[:1] if isinstance(owner, str) and owner != label), label]
        )
    return str(owners[0]) if owners else ""


def _detail(item: dict[str, Any]) -> str:
    roles = roles_of(item)
    return str(item.get(roles.unit or "") or item.get("id", ""))


def _entries(items: list[Any]) -> Iterable[tuple[object, Any]]:
    names = item_names(items)
    if names is None or len(set(names)) < len(names):
        return enumerate(items)
    return (entry for name, item in zip(names, items, strict=True) for entry in _contents(name, item))


def _contents(name: str, item: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    roles = roles_of(item)
    labels = [key for key in (*roles.devices, *roles.parts) if is_identity(key, item[key])]
    if roles.value:
        yield name, roles.value_of(item)
        labels = [*labels, *roles.names, *filter(None, (roles.value, roles.unit, roles.quality, roles.time))]
    yield name, {key: value for key, value in item.items() if key not in labels}

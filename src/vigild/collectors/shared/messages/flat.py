# cython: boundscheck=True, wraparound=True, cdivision=False, infer_types=False
"""Nested JSON as flat fields."""

from collections.abc import Iterable
from typing import Any

from vigild.collectors.protocol import MAX_NAME
from vigild.collectors.shared.fields.words import is_state_name
from vigild.collectors.shared.messages.records import Roles, is_identity, role_of, roles_of
from vigild.collectors.shared.readings import BadInputError

MAX_DEPTH = 16
MAX_ITEMS = 10_000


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
    for value in document.values():
        if type(value) is dict or type(value) is list:
            return False
    return len(document) <= MAX_ITEMS and "" not in document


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
    if len(set(names)) == len(names):
        return names
    ids: dict[str, set[str]] = {}
    for name, item in zip(names, items, strict=True):
        ids.setdefault(name, set()).add(_detail(item))
    return [f"{n}.{_detail(i)}" if len(ids[n]) > 1 else n for n, i in zip(names, items, strict=True)]


def _own_name(item: dict[str, Any], roles: Roles) -> str:
    keys = _name_keys(item, roles)
    if not (roles.value or any(not isinstance(value, str) for key, value in item.items() if key not in keys)):
        return ""
    label = roles.label(item)
    owners = [str(item[key]) for key in keys if key not in roles.names]
    # A type does not say which sensor this is, nor a name which device. An `id` may be that of the reading.
    if not label or label == item.get("type") or any(key in roles.devices for key in keys):
        return ".".join(filter(None, [*owners[:1], label]))
    return label


def _name_keys(item: dict[str, Any], roles: Roles) -> list[str]:
    """The keys that say which thing this is. If none is known for that, it is the first with text."""
    if keys := [key for key in (*roles.devices, *roles.parts, *roles.names) if is_identity(key, item[key])]:
        return keys
    texts = (key for key in roles.others if isinstance(item[key], str) and is_identity(key, item[key]))
    return [key for key in texts if not is_state_name(key)][:1]


def _detail(item: dict[str, Any]) -> str:
    roles = roles_of(item)
    keys = [roles.unit] if roles.unit else []
    return ".".join(str(item[key]) for key in _name_keys(item, roles) + keys if key not in roles.names)


def _entries(items: list[Any]) -> Iterable[tuple[object, Any]]:
    names = item_names(items)
    if names is None or len(set(names)) < len(names):
        return enumerate(items)
    return (entry for name, item in zip(names, items, strict=True) for entry in _contents(name, item))


def _contents(name: str, item: dict[str, Any]) -> Iterable[tuple[str, Any]]:
    roles = roles_of(item)
    labels = _name_keys(item, roles)
    if roles.value:
        yield name, roles.value_of(item)
        labels = [*labels, *roles.names, *filter(None, (roles.value, roles.unit, roles.quality, roles.time))]
        labels += [key for key in item if role_of(key) == "remark"]
    yield name, {key: value for key, value in item.items() if key not in labels}

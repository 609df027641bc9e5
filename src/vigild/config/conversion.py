"""From a TOML table to its settings class. Each error names the key and suggests the fix."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from vigild.config.annotations import alternatives, parts_of
from vigild.config.stream import Duration

TYPE_NAMES: dict[Any, str] = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    **dict.fromkeys([list, tuple, set, frozenset], "a list in square brackets"),
    dict: "a table",
}
LIMITS = {
    "ge": ">=",
    "gt": ">",
    "le": "<=",
    "lt": "<",
    "min_length": "of length >=",
    "max_length": "of length <=",
    "pattern": "that matches",
}


def convert[T](value: Any, kind: type[T], key: str, folder: Path | None) -> T:
    """Paths start at `folder`. A mistake is a ValueError."""

    def decode(wanted: type, value: Any) -> Any:
        if wanted is object:
            return value
        if wanted is Duration:
            return Duration.parse(value)
        if wanted is not Path or not isinstance(value, str):
            raise TypeError("expected a path in quotes")
        return (folder or Path.cwd()) / Path(value).expanduser()

    try:
        return msgspec.convert(value, kind, dec_hook=decode)
    except msgspec.ValidationError as error:
        for entry in _entries(value, kind, key):  # The innermost mistake is the one to name.
            convert(*entry, folder)
        # Our own checks, in `decode` or in a settings class, say best what is wrong.
        raise ValueError(f"{key}: {error.__cause__ or _expected(value, kind)}") from None


def _entries(value: Any, kind: Any, key: str) -> Iterator[tuple[Any, Any, str]]:
    """What a table or a list holds, each with its type and its key."""
    for form in alternatives(kind):
        origin, arguments = get_origin(form), get_args(form)
        if isinstance(value, dict) and isinstance(form, msgspec.StructMeta):
            yield from _fields(value, form, f"{key}." if key else "")
        elif isinstance(value, dict) and origin is dict:
            for name, item in value.items():
                yield item, arguments[1], f"{key}.{name}" if isinstance(item, dict) else key
        elif isinstance(value, list) and origin in (list, tuple):
            kinds = arguments[:1] * len(value) if origin is list or ... in arguments else arguments
            for index, (item, each) in enumerate(zip(value, kinds, strict=False)):
                yield item, each, f"{key}[{index}]"


def _fields(table: dict[str, Any], struct: Any, prefix: str) -> Iterator[tuple[Any, Any, str]]:
    fields = {field.encode_name: field for field in msgspec.structs.fields(struct)}
    for name, value in table.items():
        if name in fields:
            yield value, fields[name].type, prefix + name
        elif struct.__struct_config__.forbid_unknown_fields:
            raise ValueError(f"{prefix}{name}: unknown key; {_suggest(name, fields)}")
    for name, field in fields.items():
        if field.required and name not in table:
            raise ValueError(f"{prefix}{name}: this key is required; add it to [{prefix[:-1]}]")


def _suggest(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches  # Only a mistake needs it in memory.

    if close := get_close_matches(word, known, n=1):
        return f"did you mean {close[0]}?"
    return f"the keys here are {', '.join(known)}"


def _expected(value: Any, kind: Any) -> str:
    forms = alternatives(kind)
    if all(get_origin(form) is Literal for form in forms):
        return "choose from " + ", ".join(f'"{choice}"' for form in forms for choice in get_args(form))
    names = list(dict.fromkeys(map(_name_of, forms)))
    got = TYPE_NAMES.get(float if type(value) is int and TYPE_NAMES[float] in names else type(value))
    if got not in names:
        return f"expected {' or '.join(names)}, got {got or 'a date or a time'}"
    return f"expected {got} {' and '.join(_limits(kind))}".rstrip()


def _name_of(form: Any) -> str:
    if isinstance(form, msgspec.StructMeta):
        return TYPE_NAMES[dict]
    return TYPE_NAMES.get(get_origin(form) or form, TYPE_NAMES[str])


def _limits(kind: Any) -> Iterator[str]:
    for form in alternatives(kind):
        if get_origin(form) is tuple and ... not in get_args(form):
            yield f"of length {len(get_args(form))}"
    for meta in (part for part in parts_of(kind) if isinstance(part, msgspec.Meta)):
        yield from (
            f"{sign} {getattr(meta, n)}" for n, sign in LIMITS.items() if getattr(meta, n) is not None
        )

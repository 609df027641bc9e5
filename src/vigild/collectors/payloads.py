"""From the bytes of a message or a line to readings."""

import json

import msgspec

from vigild.collectors.influx import parse_line
from vigild.collectors.readings import BadInputError, Reading, as_number, is_missing
from vigild.collectors.shapes import MAX_DEPTH, MAX_ITEMS, readings_in

MAX_PAYLOAD = 1 << 20
BARE = ""  # the name of a value that is a whole message
TOO_LARGE = f"larger than {MAX_PAYLOAD >> 20} MiB"


def parse(payload: bytes, now: float) -> list[Reading | BadInputError]:
    """Read JSON, JSON Lines, line protocol or a bare value. A bad line costs only itself."""
    if len(payload) > MAX_PAYLOAD:
        return [BadInputError("too_large", TOO_LARGE)]
    try:
        text = payload.decode().lstrip("\ufeff").strip()
    except UnicodeDecodeError:
        return [BadInputError("malformed", f"not UTF-8: {payload[:40]!r}")]
    try:
        return [*_parse_one(text, now)]
    except BadInputError as error:
        lines = text.split("\n", MAX_ITEMS)
        # Indented JSON is one document, however many lines it takes.
        if len(lines) == 1 or (text[0] in "{[" and lines[0].rstrip()[-1] not in "}]"):
            return [error]
    if len(lines) > MAX_ITEMS:
        return [BadInputError("too_large", f"more than {MAX_ITEMS:,} lines in one message")]
    results: list[Reading | BadInputError] = []
    for line in filter(None, map(str.strip, lines)):
        try:
            results += _parse_one(line, now)
        except BadInputError as error:
            results.append(error)
    return results


def _parse_one(text: str, now: float) -> list[Reading]:
    if text.startswith(("{", "[")):
        try:
            return readings_in(_decode(text), now)
        except RecursionError:
            raise BadInputError("too_deep", f"nested more than {MAX_DEPTH} levels deep") from None
    if "\n" in text:
        raise BadInputError("malformed", "several lines")
    if text.startswith("#"):
        return []
    word = text.strip('"')
    if is_missing(word) or as_number(word) is not None:
        return [Reading({BARE: word})]
    return [parse_line(text)]


def _decode(text: str) -> dict[str, object] | list[object]:
    try:
        return msgspec.json.decode(text)  # type: ignore[no-any-return]
    except msgspec.DecodeError:
        pass
    # The standard library is slower, but takes NaN and Infinity, so the other fields are not lost.
    try:
        return json.loads(text)  # type: ignore[no-any-return]
    except ValueError as error:
        raise BadInputError("malformed", f"not valid JSON ({error}): {text[:80]!r}") from None

"""From the bytes of a message or a line to readings."""

import json
import re

import msgspec

from vigild.collectors.shared.messages.flat import MAX_DEPTH, MAX_ITEMS
from vigild.collectors.shared.messages.influx import parse_line
from vigild.collectors.shared.messages.shapes import readings_in, readings_of
from vigild.collectors.shared.readings import BadInputError, Reading, as_number, is_missing

MAX_PAYLOAD = 1 << 20
BARE = ""  # the name of a value that is a whole message
TOO_LARGE = f"larger than {MAX_PAYLOAD >> 20} MiB"
# How JSON and line protocol begin, whether or not they go on well.
STRUCTURED = re.compile(r'\{|\[\s*[-{\["\d]|\S++(?:(?<=\\) \S*+)*+ ++[^\s=]++=|[^\s,]++,[^\s=]++=')
# A string, to be passed over, or what C and Python print for a number that is not finite.
NOT_FINITE = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|[-+]?\b(?:nan|inf(?:inity)?)\b', re.IGNORECASE)
_decode = msgspec.json.Decoder().decode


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


def parse_message(payload: bytes, now: float) -> list[Reading | BadInputError]:
    """As `parse`, but on a topic plain text is a bare value, such as a state or an address."""
    if payload[:1] == b"{" and len(payload) <= MAX_PAYLOAD:
        try:  # Most messages are one sound object, which needs no copy as text.
            return [*readings_of(_decode(payload))]
        except msgspec.DecodeError, ValueError, RecursionError:
            return parse(payload, now)
    results = parse(payload, now)
    if (
        not results
        or type(results[0]) is Reading
        or Reading in map(type, results)
        or len(payload) > MAX_PAYLOAD
    ):
        return results
    text = payload.decode(errors="replace").lstrip("\ufeff").strip()
    if "\ufffd" in text or not text[:1].isprintable() or STRUCTURED.match(text):
        return results
    return [Reading({BARE: text.strip('"')})]


def _parse_one(text: str, now: float) -> list[Reading]:
    if text.startswith(("{", "[")):
        try:
            return readings_in(decode_json(text), now)
        except RecursionError:
            raise BadInputError("too_deep", f"nested more than {MAX_DEPTH} levels deep") from None
    if "\n" in text:
        raise BadInputError("malformed", "several lines")
    if text.startswith("#"):
        return []
    word = text.strip('"')
    if "=" not in word and ((number := as_number(word)) is not None or is_missing(word)):
        return [Reading({BARE: word if number is None or word.isalpha() else number})]
    return [parse_line(text)]


def decode_json(text: str) -> dict[str, object] | list[object]:
    try:
        return _decode(text)  # type: ignore[no-any-return]
    except msgspec.DecodeError:
        pass
    # The standard library is slower, but takes NaN and Infinity, so the other fields are not lost.
    try:
        return json.loads(NOT_FINITE.sub(lambda match: match[1] or "NaN", text))  # type: ignore[no-any-return]
    except ValueError as error:
        raise BadInputError("malformed", f"not valid JSON ({error}): {text[:80]!r}") from None

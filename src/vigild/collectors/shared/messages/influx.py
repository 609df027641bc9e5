"""Influx line protocol."""

import re

from vigild.collectors.shared.readings import BadInputError, Reading

# Every repeat is possessive, so that no line takes more than linear time.
QUOTED = r'"(?:[^"\\]++|\\.)*+"'
WORD = r"(?:[^ ,=\\]++|\\.)++"
VALUE = rf'{QUOTED}|[^ ,"]++'
LINE = re.compile(
    rf"((?:[^ ,\\]++|\\.)++)((?:,{WORD}={WORD})*+)"
    rf" ++({WORD}=(?:{VALUE})(?:,{WORD}=(?:{VALUE}))*+)(?: ++(-?[0-9]++))?"
)
TAG = re.compile(rf",({WORD})=({WORD})")
FIELD = re.compile(rf"({WORD})=({VALUE}),?")
ESCAPE = re.compile(r'\\([ ,="\\])')
BOOLEANS = {"t": 1.0, "true": 1.0, "f": 0.0, "false": 0.0}


def parse_line(line: str) -> Reading:
    r"""The measurement becomes the tag without a key.

    >>> reading = parse_line(r"disk,path=/srv/my\ files free=12i,ok=t")
    >>> reading.tags, reading.fields
    ({'': 'disk', 'path': '/srv/my files'}, {'free': 12.0, 'ok': 1.0})
    """
    try:
        if not (match := LINE.fullmatch(line)):
            raise ValueError
        measurement, tags, fields, time = match.groups()
        return Reading(
            {_unescape(key): _value(value) for key, value in FIELD.findall(fields)},
            time,
            {"": _unescape(measurement)} | {_unescape(k): _unescape(v) for k, v in TAG.findall(tags)},
        )
    except ValueError:
        raise BadInputError("malformed", f"neither JSON nor line protocol: {line[:80]!r}") from None


def _value(text: str) -> float | str:
    if text[0] == '"':
        return _unescape(text[1:-1])
    if text[-1] in "iu":
        return float(text[:-1])
    boolean = BOOLEANS.get(text.lower())
    return float(text) if boolean is None else boolean


def _unescape(text: str) -> str:
    return ESCAPE.sub(r"\1", text) if "\\" in text else text

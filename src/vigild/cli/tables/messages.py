"""Read recorded messages as the live sources read them, where their keys alone do not name the values."""

import time
from collections.abc import Iterator
from typing import Any

import msgspec

from vigild.collectors.shared.fields.units import Units, apply_units
from vigild.collectors.shared.messages.flat import flatten
from vigild.collectors.shared.messages.payloads import decode_json
from vigild.collectors.shared.messages.records import fingerprint, roles_of
from vigild.collectors.shared.messages.shapes import TIME_KEYS, is_plain, readings_in
from vigild.collectors.shared.readings import BadInputError, Reading, identity, plausible_time
from vigild.errors import UserError

REMARKS = ("#", "//", "```")


def are_messages(lines: list[str]) -> bool:
    """Whether these JSON Lines have envelopes, or lists of objects."""
    for line in lines:
        try:
            if line.lstrip().startswith(("{", "[{", "[ {")) and not is_plain(decode_json(line)):
                return True
        except BadInputError, RecursionError:
            continue  # Reading the rows names the line.
    return False


def regular_json(block: bytes, first_line: int) -> bytes:
    """Rid JSON of what Polars refuses (NaN, remarks, fields that change shape), or name the line at fault."""
    rows = []
    for number, document in _documents(block, first_line):
        try:
            if not isinstance(document, dict):
                raise BadInputError("malformed", str(document)[:40])
            rows.append({key: _cell(value) for key, value in flatten(document).items()})
        except BadInputError as error:
            raise _bad_line(number, error) from None
    return msgspec.json.Encoder().encode_lines(rows or [{}])


class Messages:
    """Gives a row for each reading. A field that is absent was not sent, and an empty one is missing."""

    def __init__(self) -> None:
        self.repeats = 0
        self._now = time.time()
        self._units = Units()
        self._latest: dict[str, tuple[int, float]] = {}

    def rows(self, block: bytes, first_line: int) -> bytes:
        rows = []
        for number, document in _documents(block, first_line):
            try:
                if not isinstance(document, dict | list):
                    raise BadInputError("malformed", str(document)[:40])
                readings = readings_in(document, self._now)
            except BadInputError as error:
                raise _bad_line(number, error) from None
            rows += [self._row(reading) for reading in readings if not self._is_repeat(reading)]
        return msgspec.json.Encoder().encode_lines(rows or [{}])

    def _is_repeat(self, reading: Reading) -> bool:
        if not reading.echo or (sent := plausible_time(reading.time, self._now)) is None:
            return False
        sender, digest = (
            identity(reading.tags or {}),
            fingerprint(reading, roles_of(reading.fields).sequences),
        )
        last, last_sent = self._latest.get(sender, (0, 0.0))
        if digest == last and abs(sent - last_sent) <= reading.echo:
            self.repeats += 1
            return True
        self._latest[sender] = (digest, sent)
        return False

    def _row(self, reading: Reading) -> dict[str, Any]:
        apply_units(reading, self._units.convert)
        row = {key: "" if value is None else _cell(value) for key, value in reading.fields.items()}
        if reading.time is not None:
            row[next((key for key in TIME_KEYS if key in row), "time")] = _cell(reading.time)
        if reading.tags:
            row["device"] = identity(reading.tags)
        return row


def _documents(block: bytes, first_line: int) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(block.decode().split("\n"), first_line):
        if line.strip() and not line.lstrip().startswith(REMARKS):
            try:
                yield number, decode_json(line)
            except (BadInputError, RecursionError) as error:
                raise _bad_line(number, error) from None


def _cell(value: object) -> object:
    """Polars takes no integer beyond 64 bits, and no mixture of booleans and numbers."""
    if isinstance(value, int):
        return int(value) if abs(value) < 2**63 else float(str(value))
    return value


def _bad_line(number: int, error: Exception) -> UserError:
    return UserError(f"line {number} is not one JSON object: {error}")

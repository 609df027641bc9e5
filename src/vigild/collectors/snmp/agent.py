"""Read values and columns from an SNMP agent, and tell its errors from what it does not have."""

import struct
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any

from gufo.snmp import NoSuchInstance
from gufo.snmp.aio import SnmpSession

from vigild.collectors.snmp.ports import Column

UPTIME = "1.3.6.1.2.1.1.3.0"
NOWHERE = "1.3.6.1.2.1.1.0.0"  # No agent has it.
MAX_ROWS = 10_000
TRIES = 3
# How Net-SNMP, and many after it, wrap a float or a double in an Opaque: a tag and a length.
OPAQUE = {b"\x9f\x78\x04": struct.Struct(">f"), b"\x9f\x79\x08": struct.Struct(">d")}


class StatusError(ConnectionError):
    def __init__(self, oid: str) -> None:
        super().__init__(f"the agent answers with an error status for {oid}")


class Agent:
    """The library passes on no error status. It ends a walk quietly, and gives a single value as None."""

    def __init__(self, session: SnmpSession) -> None:
        self._session = session

    async def refresh(self) -> None:
        await _retried(self._session.refresh)

    async def get(self, oid: str) -> Any:
        """None if the agent has no such value."""
        value, failed = await self._get(oid)
        if failed and not await self._fails_for_absence():
            raise StatusError(oid)
        return value

    async def _get(self, oid: str) -> tuple[Any, bool]:
        try:
            value = await _retried(lambda: self._session.get(oid))
        except NoSuchInstance:
            return None, False
        return value, value is None

    async def _fails_for_absence(self) -> bool:
        """Some agents that otherwise work say "no such name" with an error status, as in SNMP v1."""
        return (await self._get(NOWHERE))[1] and not (await self._get(UPTIME))[1]

    async def walk(self, oid: str, expected: Iterable[str] = ()) -> Column:
        """If one of the `expected` rows is missing, asking for it alone shows why."""
        rows = await _retried(lambda: _rows(oid, self._session.getbulk(oid)))
        missing = next((row for row in expected if row not in rows), None)
        if missing is not None and await self.get(f"{oid}.{missing}") is not None:
            # The agent has it, but could not put so many into one answer.
            rows = await _retried(lambda: _rows(oid, self._session.getnext(oid)))
        return Column(rows, time.monotonic())


def field_value(value: Any) -> Any:
    """
    >>> field_value(b"\\x9f\\x78\\x04\\x40\\x10\\x00\\x00"), field_value(b"0.5"), field_value(7)
    (2.25, '0.5', 7)
    """
    if not isinstance(value, bytes):
        return value
    if (number := OPAQUE.get(value[:3])) and len(value) == 3 + number.size:
        return number.unpack(value[3:])[0]
    return value.decode("latin-1")


async def _rows(oid: str, values: AsyncIterator[tuple[str, Any]]) -> dict[str, Any]:
    rows, count = {}, 0
    async for name, value in values:
        rows[name[len(oid) + 1 :]] = value
        if (count := count + 1) > MAX_ROWS:
            raise ValueError(f"{oid} has more than {MAX_ROWS:,} rows")
    return rows


async def _retried[T](request: Callable[[], Awaitable[T]]) -> T:
    for _ in range(TRIES - 1):
        with suppress(TimeoutError):
            return await request()
    return await request()

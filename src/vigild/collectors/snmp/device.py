"""One poll of a device: which tables and OIDs to read, and the points that they give."""

import time
from collections.abc import Iterable
from typing import Any

from vigild.collectors.protocol import Context, Origin
from vigild.collectors.rates import Rates
from vigild.collectors.shared.fields.features import rate_name
from vigild.collectors.shared.fields.kinds import GAUGE, matcher
from vigild.collectors.shared.polling.series import Point
from vigild.collectors.snmp import ports
from vigild.collectors.snmp.agent import UPTIME, Agent, StatusError, field_value
from vigild.collectors.snmp.settings import SnmpSettings


class Device:
    def __init__(self, agent: Agent, settings: SnmpSettings, context: Context) -> None:
        self._agent = agent
        self._settings = settings
        self._context = context
        self._wanted, self._counter = matcher(settings.interfaces), matcher(settings.counters)
        self._descriptions: dict[str, str] = {}  # By stream.
        self._uptime = 0
        self._rows: list[str] = []  # Of the ports, at the last poll.
        self._problems: list[str] = []  # Of the present poll, as is the next.
        self._counted = False
        self._restart()

    def _restart(self) -> None:
        self._ports = ports.Ports()
        self._rates: dict[str, Rates] = {}

    async def poll(self) -> list[Point]:
        """What can be read is given, and the rest counted. It fails if that is nothing."""
        self._problems, self._counted = [], False
        await self._agent.refresh()
        uptime = await self._get(UPTIME)
        if isinstance(uptime, int):
            if uptime < self._uptime:
                self._restart()
            self._uptime = uptime
        points = await self._interfaces() if self._settings.interfaces else []
        for key, oid in self._settings.oids.items():
            points += await self._further(key, oid.lstrip("."))
        if not points and not self._counted:  # A counter's first reading gives no point.
            raise ConnectionError("; ".join(self._problems[:2]) or "nothing matches interfaces or oids")
        for problem in self._problems:
            self._context.dropped("malformed", problem)
        return points

    def origin(self, stream: str) -> Origin:
        description = self._descriptions.get(stream)
        return Origin(self._context.name, {"description": description} if description else {})

    async def _interfaces(self) -> list[Point]:
        try:
            table = await self._port_list()
        except StatusError as error:  # With half a list, ports would go missing or change their names.
            self._problems.append(str(error))
            return []
        device, names = self._context.name, {}
        for row, name in ports.port_names(table).items():
            if self._wanted(name):
                names[row] = name
            else:
                self._context.ignored(device, name, "not in interfaces")
        for oid in ports.SPEED, ports.CLEARED:
            table[oid] = await self._walk(oid, names)
        for oids in ports.COUNTERS.values():
            for oid in oids:
                table[oid] = await self._walk(oid, names)
                if names.keys() <= table[oid].rows.keys():
                    break
        if apart := self._settings.per == "port":
            aliases = (await self._walk(ports.ALIAS, names)).rows
            self._descriptions = {
                f"{device}/{port}": ports.text_of(aliases.get(row)) for row, port in names.items()
            }
        return [
            (f"{device}/{port}", name, value, GAUGE) if apart else (device, f"{port}.{name}", value, GAUGE)
            for port, features in self._ports.features(table, names).items()
            for name, value in features.items()
        ]

    async def _port_list(self) -> ports.Table:
        table = {ports.STATUS: await self._agent.walk(ports.STATUS, self._rows or ["1"])}
        for oid in ports.DESCRIPTION, ports.NAME:
            table[oid] = await self._agent.walk(oid, table[ports.STATUS].rows or ["1"])
        self._rows = list(table[ports.DESCRIPTION].rows | table[ports.NAME].rows)
        if not self._rows:
            self._problems.append(
                "the agent shows no interfaces: add IF-MIB to its view, or set interfaces = []"
            )
        return table

    async def _further(self, key: str, oid: str) -> list[Point]:
        """An OID is one value, or else the column or subtree below it."""
        device, single = self._context.name, await self._get(oid)
        column = await self._walk(oid) if single is None else ports.Column({"": single}, time.monotonic())
        if not column.rows:
            self._context.ignored(device, key, "the device has no such OID")
            return []
        values = {f"{key}.{row}" if row else key: field_value(value) for row, value in column.rows.items()}
        if not self._counter(key):
            return [(device, name, value, None) for name, value in values.items()]
        # An agent's first zero may only mean that it has not fetched the counter yet.
        first, self._counted = key not in self._rates, True
        totals = {name: n for name, n in values.items() if isinstance(n, int | float) and (n or not first)}
        rates = self._rates.setdefault(key, Rates()).update(totals, column.time, ports.WRAP)
        return [(device, rate_name(name), rate, GAUGE) for name, rate in rates.items()]

    async def _get(self, oid: str) -> Any:
        try:
            return await self._agent.get(oid)
        except StatusError as error:
            self._problems.append(str(error))
            return None

    async def _walk(self, oid: str, expected: Iterable[str] = ()) -> ports.Column:
        try:
            column = await self._agent.walk(oid, expected)
        except StatusError as error:
            self._problems.append(str(error))
            return ports.Column({}, time.monotonic())
        if column.rows:  # A large device takes long, but is not hung.
            self._context.alive()
        return column

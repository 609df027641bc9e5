"""Poll a device's interface tables, and further OIDs, over SNMP v2c or v3."""

import asyncio
import re
import socket
import time
from collections.abc import AsyncGenerator, Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

import msgspec
from gufo import snmp
from gufo.snmp.aio import SnmpSession
from gufo.snmp.user import KeyExpansion

from vigild.collectors import ports
from vigild.collectors.agent import UPTIME, Agent, StatusError, field_value
from vigild.collectors.discovery import Target
from vigild.collectors.fields import rate_name
from vigild.collectors.kinds import GAUGE, FieldSettings, matcher
from vigild.collectors.protocol import Context, Origin, Sample, Source
from vigild.collectors.rates import Rates
from vigild.collectors.series import Point, Polls
from vigild.collectors.targets import Targets, check_targets
from vigild.collectors.ticker import ticks
from vigild.config.secrets import read_secret
from vigild.config.stream import Duration

TIMEOUT = 1.5
AUTH = {
    "md5": snmp.Md5Key,
    "sha": snmp.Sha1Key,
    "sha224": snmp.Sha224Key,
    "sha256": snmp.Sha256Key,
    "sha384": snmp.Sha384Key,
    "sha512": snmp.Sha512Key,
}
PRIVACY = {"des": snmp.DesKey, "aes": snmp.Aes128Key, "aes192": snmp.Aes192Key, "aes256": snmp.Aes256Key}


class SnmpSettings(FieldSettings, kw_only=True, frozen=True):
    host: str = ""
    hosts: tuple[str, ...] = ()
    file_sd: tuple[Path, ...] = ()
    port: Annotated[int, msgspec.Meta(ge=1, le=65535)] = 161
    interval: Duration = Duration(30)
    interfaces: tuple[str, ...] = ("*",)
    per: Literal["port", "device"] = "port"
    oids: dict[str, str] = msgspec.field(default_factory=dict)
    community_file: Path | None = None
    username: str | None = None
    auth: Literal["md5", "sha", "sha224", "sha256", "sha384", "sha512"] = "sha"
    password_file: Path | None = None
    privacy: Literal["none", "des", "aes", "aes192", "aes256", "aes192c", "aes256c"] = "aes"
    privacy_password_file: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_targets("host", self.host, self.hosts, self.file_sd)
        for address in self.hosts:
            self._host_and_port(address)
        if not self.username and (self.password_file or self.privacy_password_file):
            raise ValueError("passwords are for SNMP v3, which needs username")
        if self.username and self.community_file:
            raise ValueError("set username for SNMP v3 or community_file for v2c, not both")
        if not self.interfaces and not self.oids:
            raise ValueError("there is nothing to poll: set interfaces or oids")
        for name, oid in self.oids.items():
            if not re.fullmatch(r"\.?[0-2](\.[0-9]{1,10})+", oid):
                raise ValueError(f'write oids.{name} in numbers, like "1.3.6.1.2.1.25.1.6.0"')

    def _host_and_port(self, address: str) -> tuple[str, int]:
        bare_ipv6 = address.count(":") > 1 and "[" not in address
        parts = urlsplit(f"//[{address}]" if bare_ipv6 else f"//{address}")
        if not parts.hostname or parts.path or "@" in address:
            raise ValueError('write each host like "switch1", "switch1:1161" or "[2001:db8::1]:161"')
        return parts.hostname, parts.port or self.port

    def single(self, target: Target) -> tuple[str, Self]:
        host, port = self._host_and_port(target.address)
        alone = msgspec.structs.replace(self, host=host, port=port, hosts=(), file_sd=())
        return target.labels.get("instance", target.address), alone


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


def _credentials(settings: SnmpSettings, table: str) -> dict[str, Any]:
    if not settings.username:
        return {"community": read_secret(settings.community_file, f"{table}-community") or "public"}
    password = read_secret(settings.password_file, f"{table}-password")
    if not password:
        raise ValueError("SNMP v3 needs a password: set password_file")
    privacy = read_secret(settings.privacy_password_file, f"{table}-privacy-password") or password
    cipher = PRIVACY.get(settings.privacy.removesuffix("c"))
    auth_key, privacy_key = (
        AUTH[settings.auth](password.encode()),
        cipher(privacy.encode()) if cipher else None,
    )
    # There are two ways to stretch a short key for AES-192 and 256, and Cisco has the other.
    expansion = KeyExpansion.Cisco if settings.privacy.endswith("c") else KeyExpansion.Blumenthal
    user = snmp.User(settings.username, auth_key=auth_key, priv_key=privacy_key, key_expansion=expansion)
    return {"user": user}


def collect(settings: SnmpSettings, context: Context) -> AsyncGenerator[Sample, None]:
    poll = partial(_poll, context.name)
    if settings.host:
        return poll(settings, context)
    return Targets(poll, settings.single, context, settings.interval).samples(
        settings.hosts, settings.file_sd
    )


async def _poll(table: str, settings: SnmpSettings, context: Context) -> AsyncGenerator[Sample, None]:
    credentials = _credentials(settings, table)
    # Counters become rates here, where it is known that they wrap.
    polls = Polls(msgspec.structs.replace(settings, counters=()), context)
    where = f"{settings.host}:{settings.port}"
    try:
        found = await asyncio.get_running_loop().getaddrinfo(settings.host, None, type=socket.SOCK_DGRAM)
        # Agents listen on IPv4 far more often, and UDP gives no quick way to try both.
        address = str(min(found)[4][0])
        device = Device(
            Agent(SnmpSession(address, settings.port, timeout=TIMEOUT, **credentials)), settings, context
        )
        async for _ in ticks(settings.interval):
            points = await device.poll()
            context.alive()
            for sample in polls.samples(points, time.time()):
                sample.origin = device.origin(sample.stream)
                yield sample
    except TimeoutError:
        secret = "user, passwords or ciphers" if settings.username else "community"
        raise TimeoutError(f"{where} does not answer: check the address, and the {secret}") from None
    except snmp.SnmpAuthError:
        raise PermissionError(f"{where} refused the user, the password or the security level") from None
    except (OSError, snmp.SnmpError) as error:
        raise ConnectionError(f"{where}: {error}") from None


source = Source(SnmpSettings, collect)

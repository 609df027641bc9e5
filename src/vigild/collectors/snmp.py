"""Poll a device's interface tables, and further OIDs, over SNMP v2c or v3."""

import asyncio
import re
import socket
import time
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from gufo import snmp
from gufo.snmp.aio import SnmpSession

from vigild.collectors import ports
from vigild.collectors.fields import rate_name
from vigild.collectors.kinds import GAUGE, FieldSettings, matcher
from vigild.collectors.protocol import Context, Sample, Source
from vigild.collectors.rates import Rates
from vigild.collectors.series import Point, Polls
from vigild.collectors.ticker import ticks
from vigild.config.secrets import read_secret
from vigild.config.stream import Duration

UPTIME = "1.3.6.1.2.1.1.3.0"
MAX_ROWS = 10_000
TRIES = 3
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

T = TypeVar("T")


class SnmpSettings(FieldSettings, kw_only=True, frozen=True):
    host: str
    port: Annotated[int, msgspec.Meta(ge=1, le=65535)] = 161
    interval: Duration = Duration(30)
    interfaces: tuple[str, ...] = ("*",)
    per: Literal["port", "device"] = "port"
    oids: dict[str, str] = msgspec.field(default_factory=dict)
    community_file: Path | None = None
    username: str | None = None
    auth: Literal["md5", "sha", "sha224", "sha256", "sha384", "sha512"] = "sha"
    password_file: Path | None = None
    privacy: Literal["none", "des", "aes", "aes192", "aes256"] = "aes"
    privacy_password_file: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.username and (self.password_file or self.privacy_password_file):
            raise ValueError("passwords are for SNMP v3, which needs username")
        if self.username and self.community_file:
            raise ValueError("set username for SNMP v3 or community_file for v2c, not both")
        if not self.interfaces and not self.oids:
            raise ValueError("there is nothing to poll: set interfaces or oids")
        for name, oid in self.oids.items():
            if not re.fullmatch(r"\.?[0-2](\.[0-9]{1,10})+", oid):
                raise ValueError(f'write oids.{name} in numbers, like "1.3.6.1.2.1.25.1.6.0"')


class Device:
    def __init__(self, session: SnmpSession, settings: SnmpSettings, context: Context) -> None:
        self._session = session
        self._settings = settings
        self._context = context
        self._wanted, self._counter = matcher(settings.interfaces), matcher(settings.counters)
        self._uptime = 0
        self._restart()

    def _restart(self) -> None:
        self._ports = ports.Ports()
        self._rates = {key: Rates() for key in self._settings.oids}

    async def poll(self) -> list[Point]:
        await _retried(self._session.refresh)
        uptime = (await self._get(UPTIME)).rows.get("")
        if isinstance(uptime, int):
            if uptime < self._uptime:
                self._restart()
            self._uptime = uptime
        points = await self._interfaces() if self._settings.interfaces else []
        return points + await self._further()

    async def _interfaces(self) -> list[Point]:
        columns = (ports.NAME, ports.DESCRIPTION, ports.STATUS, ports.SPEED, ports.CLEARED)
        table = {oid: await self._walk(oid) for oid in columns}
        device, names = self._context.name, {}
        for row, name in ports.port_names(table).items():
            if self._wanted(name):
                names[row] = name
            else:
                self._context.ignored(device, name, "not in interfaces")
        for oids in ports.COUNTERS.values():
            for oid in oids:
                table[oid] = await self._walk(oid)
                if names.keys() <= table[oid].rows.keys():
                    break
        apart = self._settings.per == "port"
        return [
            (f"{device}/{port}", name, value, GAUGE) if apart else (device, f"{port}.{name}", value, GAUGE)
            for port, features in self._ports.features(table, names).items()
            for name, value in features.items()
        ]

    async def _further(self) -> list[Point]:
        """An OID is one value, or else the column or subtree below it."""
        device, points = self._context.name, list[Point]()
        for key, text in self._settings.oids.items():
            column = await self._get(oid := text.lstrip("."))
            if not column.rows:
                column = await self._walk(oid)
            if not column.rows:
                self._context.ignored(device, key, "the device has no such OID")
            values = {f"{key}.{row}" if row else key: value for row, value in column.rows.items()}
            if counter := self._counter(key):
                totals = {name: value for name, value in values.items() if isinstance(value, int)}
                rates = self._rates[key].update(totals, column.time, ports.WRAP)
                values = {rate_name(name): rate for name, rate in rates.items()}
            for name, value in values.items():
                sent = value.decode("latin-1") if isinstance(value, bytes) else value
                points.append((device, name, sent, GAUGE if counter else None))
        return points

    async def _get(self, oid: str) -> ports.Column:
        found = await _retried(lambda: self._session.get_many([oid]))
        return ports.Column({"": found[oid]} if oid in found else {}, time.monotonic())

    async def _walk(self, oid: str) -> ports.Column:
        async def rows() -> dict[str, Any]:
            found, count = {}, 0
            async for name, value in self._session.getbulk(oid):
                found[name[len(oid) + 1 :]] = value
                if (count := count + 1) > MAX_ROWS:
                    raise ValueError(f"{oid} has more than {MAX_ROWS:,} rows")
            return found

        column = ports.Column(await _retried(rows), time.monotonic())
        self._context.alive()
        return column


async def _retried(request: Callable[[], Awaitable[T]]) -> T:
    for _ in range(TRIES - 1):
        with suppress(TimeoutError):
            return await request()
    return await request()


def _credentials(settings: SnmpSettings, table: str) -> dict[str, Any]:
    if not settings.username:
        return {"community": read_secret(settings.community_file, f"{table}-community") or "public"}
    password = read_secret(settings.password_file, f"{table}-password")
    if not password:
        raise ValueError("SNMP v3 needs a password: set password_file")
    privacy = read_secret(settings.privacy_password_file, f"{table}-privacy-password") or password
    cipher = PRIVACY.get(settings.privacy)
    auth_key, privacy_key = (
        AUTH[settings.auth](password.encode()),
        cipher(privacy.encode()) if cipher else None,
    )
    return {"user": snmp.User(settings.username, auth_key=auth_key, priv_key=privacy_key)}


async def collect(settings: SnmpSettings, context: Context) -> AsyncGenerator[Sample, None]:
    credentials = _credentials(settings, context.name)
    # Counters become rates here, where it is known that they wrap.
    polls = Polls(msgspec.structs.replace(settings, counters=()), context)
    where = f"{settings.host}:{settings.port}"
    try:
        found = await asyncio.get_running_loop().getaddrinfo(settings.host, None, type=socket.SOCK_DGRAM)
        # Agents listen on IPv4 far more often, and UDP gives no quick way to try both.
        address = str(min(found)[4][0])
        device = Device(
            SnmpSession(address, settings.port, timeout=TIMEOUT, **credentials), settings, context
        )
        async for _ in ticks(settings.interval):
            points = await device.poll()
            context.alive()
            for sample in polls.samples(points, time.time()):
                yield sample
    except TimeoutError:
        secret = "user, passwords or ciphers" if settings.username else "community"
        raise TimeoutError(f"{where} does not answer: check the address, and the {secret}") from None
    except snmp.SnmpAuthError:
        raise PermissionError(f"{where} refused the user, the password or the security level") from None
    except (OSError, snmp.SnmpError) as error:
        raise ConnectionError(f"{where}: {error}") from None


source = Source(SnmpSettings, collect)

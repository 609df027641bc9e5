"""Poll a device's interface tables, and further OIDs, over SNMP v2c or v3."""

import asyncio
import socket
import time
from collections.abc import AsyncGenerator
from functools import partial
from typing import Any

import msgspec
from gufo import snmp
from gufo.snmp.aio import SnmpSession
from gufo.snmp.user import KeyExpansion

from vigild.collectors.protocol import Context, Sample, Source
from vigild.collectors.shared.polling.series import Polls
from vigild.collectors.shared.polling.targets import Targets
from vigild.collectors.snmp.agent import Agent
from vigild.collectors.snmp.device import Device
from vigild.collectors.snmp.settings import SnmpSettings
from vigild.collectors.ticker import ticks
from vigild.config.secrets import read_secret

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


def collect(settings: SnmpSettings, context: Context) -> AsyncGenerator[Sample]:
    poll = partial(_poll, context.name)
    if settings.host:
        return poll(settings, context)
    return Targets(poll, settings.single, context, settings.interval).samples(
        settings.hosts, settings.file_sd
    )


async def _poll(table: str, settings: SnmpSettings, context: Context) -> AsyncGenerator[Sample]:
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

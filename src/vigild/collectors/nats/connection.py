"""A connection to NATS, and the JetStream streams on it."""

import asyncio
import ssl
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from hashlib import blake2s
from typing import Any

from nats.aio.client import Client
from nats.errors import Error
from nats.js.errors import NotFoundError

from vigild.config.nats import ServerSettings
from vigild.config.secrets import read_secret

TIMEOUT = 4
REPLICAS = 3
FAILURES = (Error, OSError)


def token(text: str) -> str:
    """Stands for any text in a subject or in a stream's name."""
    return blake2s(text.encode(), digest_size=8).hexdigest()


def cause_of(error: BaseException) -> str:
    return str(error).removeprefix("nats: ") or "timeout"


@asynccontextmanager
async def connected(server: ServerSettings, others: Iterable[str] = ()) -> AsyncIterator[Client]:
    """To the first server that answers. It does not reconnect, and any failure is a ConnectionError."""
    problem = ""
    for url in dict.fromkeys([*server.urls, *others]):
        client = Client()
        try:
            try:
                await _connect(client, server, url)
            except FAILURES as error:
                problem = problem or f"{url}: {cause_of(error)}"
                continue
            try:
                yield client
            except FAILURES as error:
                raise ConnectionError(f"{url}: {cause_of(client.last_error or error)}") from None
            return
        finally:
            with suppress(*FAILURES):
                async with asyncio.timeout(0.5):
                    await client.close()
    raise ConnectionError(problem)


async def _connect(client: Client, server: ServerSettings, url: str) -> None:
    errors: list[Exception] = []

    async def note(error: Exception) -> None:
        errors[:] = [error]

    try:
        await client.connect(
            url,
            error_cb=note,
            name="vigild",
            allow_reconnect=False,
            max_reconnect_attempts=1,
            reconnect_time_wait=0,
            user=server.username,
            password=read_secret(server.password_file, "nats-password") if server.username else None,
            tls=ssl.create_default_context(cafile=server.ca_file) if server.tls else None,
        )
    except Error as error:  # The library's own says only that no server is left.
        raise (errors[0] if errors else error) from None


async def ensure_stream(client: Client, name: str, subjects: list[str], **limits: Any) -> None:
    """One that exists is left as its operator has set it."""
    jetstream = client.jetstream(timeout=TIMEOUT)
    try:
        await jetstream.stream_info(name)
    except NotFoundError:
        replicas = REPLICAS if client._server_info.get("cluster") else 1
        await jetstream.add_stream(name=name, subjects=subjects, num_replicas=replicas, **limits)

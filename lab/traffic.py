"""The services of the lab's hosts, and the everyday traffic between them."""

import asyncio
import math
import random
import socket
import struct
import time
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress

# Documentation addresses (RFC 5737) on two links: client - watched - backend.
WATCHED, CLIENT = "192.0.2.1", "192.0.2.2"
WATCHED_INSIDE, BACKEND = "198.51.100.1", "198.51.100.2"
SERVICE_PORT, STALLED_PORT, CLOSED_PORT = 8000, 8001, 8002
REQUEST = struct.Struct("!I196x")
PATIENCE = 5


async def serve() -> None:
    """Answer each TCP request with as many bytes as it asks for, and echo UDP."""

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError):
            while True:
                (size,) = REQUEST.unpack(await reader.readexactly(REQUEST.size))
                writer.write(bytes(size))
                await writer.drain()

    loop = asyncio.get_running_loop()
    server = await asyncio.start_server(answer, "0.0.0.0", SERVICE_PORT, backlog=1024)
    with closing(server), socket.socket(type=socket.SOCK_DGRAM) as echo:
        echo.setblocking(False)
        echo.bind(("0.0.0.0", SERVICE_PORT))
        while True:
            with suppress(OSError):
                echo.sendto(*await loop.sock_recvfrom(echo, 2048))


async def session(
    address: str, requests: int = 1, pause: float = 0, size: int = 4000, port: int = SERVICE_PORT
) -> None:
    """Make requests for about `size` bytes on one connection, giving up as a real client would."""
    with suppress(OSError, EOFError):
        # Not wait_for: it can swallow a cancellation, and a fault would then outlive its time.
        async with asyncio.timeout(PATIENCE):
            reader, writer = await asyncio.open_connection(address, port)
        with closing(writer):
            for _ in range(requests):
                wanted = int(size * random.lognormvariate(0, 0.7))
                writer.write(REQUEST.pack(wanted))
                async with asyncio.timeout(PATIENCE):
                    await reader.readexactly(wanted)
                await asyncio.sleep(pause * random.expovariate(1))


async def datagram(address: str, port: int = SERVICE_PORT) -> None:
    """Send a query, and wait a moment for its answer."""
    with socket.socket(type=socket.SOCK_DGRAM) as query, suppress(OSError):
        query.setblocking(False)
        query.sendto(bytes(random.randint(40, 200)), (address, port))
        async with asyncio.timeout(0.5):
            await asyncio.get_running_loop().sock_recv(query, 2048)


async def arrivals(rate: float, action: Callable[[], Awaitable[None]]) -> None:
    """Start `action` at random moments, about `rate` times a second, with a slow swell of 15%."""

    async def act() -> None:
        await action()

    async with asyncio.TaskGroup() as actions:
        due = time.monotonic()
        while True:
            due += random.expovariate(rate * (1 + 0.15 * math.sin(due / 67)))
            await asyncio.sleep(due - time.monotonic())
            actions.create_task(act())


async def pooled_connection() -> None:
    while True:
        await session(BACKEND, requests=2000, pause=0.3, size=1000)
        await asyncio.sleep(1)


async def everyday(host: str) -> None:
    """A small web server's life, with the odd stray packet that every real network has."""
    if host == "client":
        await asyncio.gather(
            arrivals(6, lambda: session(WATCHED)),
            arrivals(0.4, lambda: session(WATCHED, requests=8, pause=1.5)),
            arrivals(3, lambda: datagram(WATCHED)),
            arrivals(1 / 120, lambda: session(WATCHED, port=CLOSED_PORT)),
            arrivals(1 / 120, lambda: datagram(WATCHED, CLOSED_PORT)),
        )
    elif host == "watched":
        await asyncio.gather(
            *(pooled_connection() for _ in range(4)),
            arrivals(1, lambda: session(BACKEND)),
            arrivals(2, lambda: datagram(BACKEND)),
        )

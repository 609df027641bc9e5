"""Carries out commands: from the control socket of a running daemon, or on the state of a stopped one."""

import asyncio
import inspect
import logging
import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

import msgspec

from vigild.config.settings import Settings
from vigild.daemon.commands import COMMANDS
from vigild.daemon.core import Daemon
from vigild.daemon.folder import SOCKET, socket_address
from vigild.daemon.log import log
from vigild.daemon.store import Store
from vigild.daemon.tasks import stop
from vigild.daemon.wire import Reply, Request
from vigild.errors import UserError

RETRY_SECONDS = 1

Answerer = Callable[[bytes], AsyncIterator[bytes]]


async def replies(daemon: Daemon, data: bytes) -> AsyncIterator[bytes]:
    try:
        request = msgspec.json.decode(data, type=Request)
        if request.command not in COMMANDS:
            raise UserError(f"the daemon has no command {request.command}: restart it if vigild was upgraded")
        result = COMMANDS[request.command](daemon, **request.arguments)
        if inspect.isasyncgen(result):
            parts, result = result, await anext(result)
            async for following in parts:
                yield reply_line(result, more=True)
                result = following
        yield reply_line(await result if inspect.isawaitable(result) else result)
    except (UserError, ValueError) as error:
        yield reply_line(None, error=str(error))


def reply_line(result: object, **fields: Any) -> bytes:
    return msgspec.json.encode(Reply(msgspec.Raw(msgspec.json.encode(result)), **fields)) + b"\n"


def answer_stopped(settings: Settings, request: bytes) -> list[bytes]:
    async def answer(daemon: Daemon) -> list[bytes]:
        return [line async for line in replies(daemon, request)]

    if settings.cluster:
        raise UserError("this worker is not running: start it, or give the command to another")
    with Store(settings.state_dir) as store:
        return asyncio.run(answer(Daemon(settings, store)))


async def _converse(answer: Answerer, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        async for line in answer(await reader.read()):
            writer.write(line)
            await writer.drain()
    except ConnectionError:
        pass
    except Exception:
        log.exception("a command failed")
    finally:
        writer.close()


async def _listen(daemon: Daemon, answer: Answerer) -> asyncio.Server | None:
    listener = socket.socket(socket.AF_UNIX)
    try:
        (daemon.settings.state_dir / SOCKET).unlink(missing_ok=True)
        os.fchmod(listener.fileno(), 0o600)  # Linux gives the file this mode from its first moment.
        with socket_address(daemon.settings.state_dir) as address:
            listener.bind(address)
    except OSError as error:
        listener.close()
        daemon.throttle.log(logging.WARNING, "commands cannot reach this daemon", error=error.strerror)
        return None
    return await asyncio.start_unix_server(partial(_converse, answer), sock=listener)


@asynccontextmanager
async def serving_commands(daemon: Daemon, answer: Answerer) -> AsyncIterator[None]:
    server = await _listen(daemon, answer)

    async def insist() -> None:
        nonlocal server
        while server is None:  # The folder is full or read-only.
            await asyncio.sleep(RETRY_SECONDS)
            server = await _listen(daemon, answer)

    task = asyncio.create_task(insist())
    try:
        yield
    finally:
        await stop(task)
        if server:
            server.close()
            with suppress(OSError):
                (daemon.settings.state_dir / SOCKET).unlink()

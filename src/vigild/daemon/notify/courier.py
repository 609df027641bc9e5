"""Takes one `[notify]` table's letters to a sender, which lives only while some wait."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING

import msgspec

from vigild.config.paging import NotifySettings
from vigild.config.secrets import read_secret
from vigild.daemon.notify.letter import Letter, letter_of
from vigild.daemon.tasks import Backoff

if TYPE_CHECKING:
    from vigild.daemon.core import Daemon

TIMEOUT = 60
LONGEST_PAUSE = 60


async def notify(daemon: Daemon, name: str, settings: NotifySettings) -> None:
    """Deliver until cancelled."""
    desk, backoff = daemon.situations, Backoff(LONGEST_PAUSE)
    mailbox = desk.notifications(name)
    while True:
        report = await mailbox.first()
        try:
            async with sender(name, settings) as send:
                while mailbox:
                    report = await mailbox.first()
                    letter = letter_of(desk.latest(report))
                    daemon.dispatch.settle()
                    await send(letter)
                    mailbox.delivered(report)
                    backoff.reset()
                    daemon.throttle.log(logging.INFO, "notified", name, to=name, situation=report.situation)
        except OSError as error:
            mailbox.failed(report, str(error))
            fields = {"to": name, "error": str(error), "waiting": len(mailbox)}
            daemon.throttle.log(logging.WARNING, "cannot notify", name, **fields)
            await asyncio.sleep(backoff.pause())


@asynccontextmanager
async def sender(name: str, settings: NotifySettings) -> AsyncIterator[Callable[[Letter], Awaitable[None]]]:
    """Gives the function that sends a letter. Any failure is an OSError, whose text holds no secret."""
    url = settings.url or read_secret(settings.url_file, f"notify-{name}")
    if not url:
        raise OSError(f"there is no URL: set url or url_file, or the systemd credential notify-{name}")
    pipe, command = asyncio.subprocess.PIPE, [sys.executable, "-P", "-m", f"{__package__}.sender"]
    # The URL goes through the pipe, since anyone can read a command line. A traceback might quote it.
    process = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL
    )

    async def exchange(request: Letter | str) -> None:
        assert process.stdin
        assert process.stdout
        process.stdin.write(msgspec.json.encode(request) + b"\n")
        try:
            async with asyncio.timeout(TIMEOUT):
                answer = await process.stdout.readline()
        except TimeoutError:
            raise TimeoutError(f"no answer in {TIMEOUT} s") from None
        if problem := msgspec.json.decode(answer) if answer else "Apprise ended without an answer":
            raise ConnectionError(problem)

    try:
        await exchange(url.strip())
        yield exchange
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()

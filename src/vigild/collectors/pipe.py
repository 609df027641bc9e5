"""Read lines from standard input, a named pipe or a followed file."""

import asyncio
import os
import select
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from pathlib import Path

from vigild.collectors.messages import MessageSettings, Sampler
from vigild.collectors.payloads import BARE, MAX_PAYLOAD, parse
from vigild.collectors.protocol import Context, Sample, Source
from vigild.collectors.readings import BadInputError

CHUNK = 1 << 14
BACKLOG = 1 << 20
PAUSE = 0.05

# Some bytes, and whether they were there before reading began. Fewer than `CHUNK` mean that no more wait.
Chunks = AsyncGenerator[tuple[bytes, bool], None]


class PipeSettings(MessageSettings, kw_only=True, frozen=True):
    path: Path | None = None


async def collect(settings: PipeSettings, context: Context) -> AsyncGenerator[Sample, None]:
    sampler, rest = Sampler(settings, context), b""
    path = settings.path
    chunks = _stream(0) if path is None else _named_pipe(path) if path.is_fifo() else _follow(path)
    caught_up = time.monotonic()
    async with aclosing(chunks):
        async for chunk, old in chunks:
            context.alive()
            *lines, rest = (rest + chunk).split(b"\n")
            rest = rest[: MAX_PAYLOAD + 1]  # enough for the parser to refuse the line
            now = time.time()
            for count, line in enumerate(lines, 1):
                for reading in parse(line, now) if line.strip() else ():
                    if isinstance(reading, BadInputError):
                        context.dropped(reading.reason, str(reading))
                        continue
                    if BARE in reading.fields:
                        reading.fields["value"] = reading.fields.pop(BARE)
                    for sample in sampler.take(context.name, reading, now, old):
                        yield sample
                if count % 100 == 0:
                    await asyncio.sleep(0)
            if len(chunk) < CHUNK:
                caught_up = time.monotonic()
            context.behind(0 if len(chunk) < CHUNK else time.monotonic() - caught_up)
            await asyncio.sleep(0)


async def _stream(descriptor: int) -> Chunks:
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    (waiting := select.poll()).register(descriptor, select.POLLIN)
    yield b"", False
    while True:
        with suppress(PermissionError):  # a regular file cannot be waited for, and need not be
            loop.add_reader(descriptor, readable.set)
            try:
                await readable.wait()
            finally:
                loop.remove_reader(descriptor)
                readable.clear()
        chunk = os.read(descriptor, CHUNK)
        yield chunk or b"\n", False
        if not chunk:
            return
        if len(chunk) == CHUNK and not waiting.poll(0):
            yield b"", False


async def _named_pipe(path: Path) -> Chunks:
    """Writers come and go: the pipe is opened again when the last has left."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    try:
        while True:
            async with aclosing(_stream(descriptor)) as chunks:
                async for chunk in chunks:
                    yield chunk
            # Opening before closing means that a writer never finds the pipe without a reader.
            descriptor, finished = os.open(path, os.O_RDONLY | os.O_NONBLOCK), descriptor
            os.close(finished)
    finally:
        os.close(descriptor)


async def _follow(path: Path) -> Chunks:
    """Like `tail -F`, starting with the last `BACKLOG` bytes."""
    first = True
    while True:
        with path.open("rb", buffering=0) as file:
            present = os.fstat(file.fileno()).st_size if first else 0
            if present > BACKLOG:
                file.seek(present - BACKLOG)
                file.seek(present - BACKLOG + file.read(BACKLOG).find(b"\n") + 1)
            first, seen = False, b""
            while True:
                replaced = _replaced(path, file.fileno())
                # A truncated file may already have grown past this position, so its size proves nothing.
                if os.pread(file.fileno(), len(seen), file.tell() - len(seen)) != seen:
                    file.seek(0)
                    present, seen = 0, b""
                    yield b"\n", False
                backlog = present - file.tell()
                chunk = file.read(min(backlog, CHUNK) if backlog > 0 else CHUNK)
                yield chunk, backlog > 0
                if chunk:
                    seen = (seen + chunk)[-256:]
                elif replaced:
                    break
                else:
                    await asyncio.sleep(PAUSE)
        yield b"\n", False


def _replaced(path: Path, descriptor: int) -> bool:
    """After a rotation, the writer keeps to the old file until it writes to the new one."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return False
    return status.st_size > 0 and not os.path.samestat(status, os.fstat(descriptor))


source = Source(PipeSettings, collect)

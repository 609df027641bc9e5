"""Read lines from standard input, a named pipe or a followed file."""

import asyncio
import os
import select
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from math import inf
from pathlib import Path

from vigild.collectors.pipe.follow import CHUNK, Chunk, Chunks, Follower
from vigild.collectors.protocol import Context, Sample, Source
from vigild.collectors.shared.messages.payloads import BARE, MAX_PAYLOAD, parse
from vigild.collectors.shared.messages.sampler import ROUND, MessageSettings, Sampler
from vigild.collectors.shared.readings import BadInputError


class PipeSettings(MessageSettings, kw_only=True, frozen=True):
    path: Path | None = None


async def collect(settings: PipeSettings, context: Context) -> AsyncGenerator[Sample]:
    sampler, rest = Sampler(settings, context), b""
    path = settings.path
    follower = Follower(path, context) if path and not path.is_fifo() else None
    chunks = follower.chunks() if follower else _named_pipe(path) if path else _stream(0)
    caught_up = time.monotonic()
    async with aclosing(chunks):
        async for chunk, old, late in chunks:
            sampler.catching_up(late)
            context.alive()
            left = len(rest) + len(chunk)
            *lines, rest = (rest + chunk).split(b"\n")
            rest = rest[-MAX_PAYLOAD - 1 :]  # enough for the parser to refuse the line
            now = time.time()
            for count, line in enumerate(lines, 1):
                if follower:
                    follower.passed(line, left := left - len(line) - 1)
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
                for sample in sampler.due(now):
                    yield sample
            context.behind(0 if len(chunk) < CHUNK else time.monotonic() - caught_up)
            await asyncio.sleep(0)
    for sample in sampler.due(inf):
        yield sample


async def _stream(descriptor: int) -> Chunks:
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    (waiting := select.poll()).register(descriptor, select.POLLIN)
    yield Chunk(chunk := b"")
    while True:
        # One empty chunk after a pause lets a round of named values end.
        pause = loop.call_later(ROUND, readable.set) if chunk else None
        with suppress(PermissionError):  # a regular file cannot be waited for, and need not be
            loop.add_reader(descriptor, readable.set)
            try:
                await readable.wait()
            finally:
                loop.remove_reader(descriptor)
                readable.clear()
        if pause:
            pause.cancel()
            if not waiting.poll(0):
                yield Chunk(chunk := b"")
                continue
        chunk = os.read(descriptor, CHUNK)
        yield Chunk(chunk or b"\n")
        if not chunk:
            return
        if len(chunk) == CHUNK and not waiting.poll(0):
            yield Chunk(b"")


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


source = Source(PipeSettings, collect)

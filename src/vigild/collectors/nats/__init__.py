"""Learn from messages that NATS JetStream keeps."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing

from nats.aio.client import Client
from nats.aio.msg import Msg

from vigild.collectors.nats.connection import connected
from vigild.collectors.nats.intake import Intake, NatsSettings, find_stream, positions_hold
from vigild.collectors.nats.reader import BATCH, read
from vigild.collectors.protocol import Context, Sample, Source


async def collect(settings: NatsSettings, context: Context) -> AsyncGenerator[Sample]:
    async with connected(settings.server()) as client:
        reading = _overhear if context.bookmark is None else _follow
        async with aclosing(reading(client, settings, context)) as samples:
            async for sample in samples:
                yield sample


async def _follow(client: Client, settings: NatsSettings, context: Context) -> AsyncGenerator[Sample]:
    intake, bookmark = Intake(settings, context), context.bookmark
    assert bookmark is not None
    stream = await find_stream(client, settings)
    position = bookmark.get(stream, 0)
    bookmark[stream] = position if await positions_hold(client, stream, position, position, context) else 0
    async with aclosing(read(client, stream, None, bookmark[stream])) as batches:
        context.alive()
        async for batch in batches:
            context.behind(time.time() - batch[-1].time if batch and batch[-1].waiting else 0)
            for message in batch:
                bookmark[stream] = message.position
                for sample in intake.samples(message.subject, message.payload, message.time):
                    yield sample
            for sample in () if batch else intake.due(time.time()):
                yield sample


async def _overhear(client: Client, settings: NatsSettings, context: Context) -> AsyncGenerator[Sample]:
    """A trial makes nothing on the server."""
    intake = Intake(settings, context)
    heard: asyncio.Queue[Msg] = asyncio.Queue(BATCH)
    await client.jetstream().account_info()
    for subject in settings.subject, settings.partition("*"):
        await client.subscribe(subject, cb=heard.put)
    await client.flush()
    context.alive()
    while True:
        message = await heard.get()
        for sample in intake.samples(message.subject, message.data, time.time()):
            yield sample


source = Source(NatsSettings, collect)

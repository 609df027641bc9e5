"""Reads a JetStream stream in order, from a position that the caller keeps."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from time import monotonic

import msgspec
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.js.api import AckPolicy, ConsumerConfig, DeliverPolicy

from vigild.collectors.nats.connection import FAILURES, TIMEOUT

BATCH = 500
OVERDUE = 1.1  # Seconds.
EXPIRED = "408"
ABANDONED_SECONDS = 30


class Stored(msgspec.Struct, gc=False):
    """`time` is when the server took it, and `waiting` how many more it held for this reader."""

    subject: str
    payload: bytes
    position: int
    time: float
    waiting: int


async def read(
    client: Client, stream: str, subject: str | None, position: int, at_once: int = BATCH
) -> AsyncGenerator[list[Stored]]:
    """The messages after `position`, and an empty list for each second without one. Raises at any gap."""
    # The position is saved with what was learned, so the server needs no acknowledgements.
    config = ConsumerConfig(
        deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
        opt_start_seq=position + 1,
        filter_subject=subject,
        ack_policy=AckPolicy.NONE,
        inactive_threshold=ABANDONED_SECONDS,
        mem_storage=True,
        num_replicas=1,
    )
    consumer = await client.jetstream(timeout=TIMEOUT).add_consumer(stream, config)
    arrived: list[Msg] = []
    filled = asyncio.Event()

    async def keep(message: Msg) -> None:
        arrived.append(message)
        filled.set()

    inbox, pull = client.new_inbox(), f"$JS.API.CONSUMER.MSG.NEXT.{stream}.{consumer.name}"
    subscription = await client.subscribe(f"{inbox}.*", cb=keep)
    request = msgspec.json.encode({"batch": at_once, "expires": 1_000_000_000})
    delivered = owed = requests = 0
    asked = heard = monotonic()
    try:
        while True:
            # Version 2.9 drops a request without a word if a message comes just as it expires.
            if owed <= 0 or monotonic() >= asked + OVERDUE:
                owed, requests, asked = at_once, requests + 1, monotonic()
                await client.publish(pull, request, f"{inbox}.{requests}")
            with suppress(TimeoutError):
                async with asyncio.timeout(asked + OVERDUE - monotonic()):
                    await filled.wait()
            if not arrived:
                if monotonic() - heard > TIMEOUT:
                    raise TimeoutError
                continue
            batch = []
            for message in arrived:
                if not message.reply:
                    _check_status(message)
                    owed = 0 if message.subject == f"{inbox}.{requests}" else owed
                    continue
                # The library's own parser of this subject takes longer than the detector does.
                fields = message.reply.split(".")
                sequence, number, stamp, waiting = fields[5:9] if len(fields) == 9 else fields[7:11]
                delivered, owed = delivered + 1, owed - 1
                if int(number) != delivered:
                    raise ConnectionError("a message went missing on its way, and will be read again")
                batch.append(
                    Stored(message.subject, message.data, int(sequence), int(stamp) / 1e9, int(waiting))
                )
            arrived.clear()
            filled.clear()
            yield batch
            heard = monotonic()
    finally:
        with suppress(*FAILURES):
            await subscription.unsubscribe()


def _check_status(message: Msg) -> None:
    headers = message.headers or {}
    if headers.get("Status") != EXPIRED:
        raise ConnectionError(f"the server ended the reading: {headers.get('Description', 'no consumer')}")

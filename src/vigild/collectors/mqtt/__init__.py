"""Learn from what sensors publish."""

import time
from collections.abc import AsyncGenerator, Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import aiomqtt

from vigild.collectors.mqtt.topics import Router
from vigild.collectors.protocol import Context, Sample, Source
from vigild.collectors.shared.messages.payloads import BARE, parse_message
from vigild.collectors.shared.messages.sampler import MessageSettings, Sampler
from vigild.collectors.shared.readings import BadInputError, is_missing
from vigild.collectors.shared.subscription.frames import Message
from vigild.collectors.shared.subscription.inbox import subscribed
from vigild.config.broker import BrokerSettings, check_own_broker
from vigild.config.stream import Duration

if TYPE_CHECKING:
    from vigild.collectors.mqtt.sparkplug import Sparkplug

SPARKPLUG = "spBv1.0/"
PRESENCE = frozenset([b"online", b"offline", b"Online", b"Offline"])
MAX_TOPIC = 1000
WAIT = 0.25


class MqttSettings(MessageSettings, kw_only=True, frozen=True):
    topic: str | tuple[str, ...]
    exclude_topics: tuple[str, ...] = ()
    join: bool | None = None
    clock: Duration | None = None
    broker: BrokerSettings | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.filters:
            raise ValueError("topic needs at least one filter")
        for text in self.filters + self.exclude_topics:
            try:
                aiomqtt.Wildcard(text)
            except ValueError:
                raise ValueError(
                    f"{text!r} is no topic filter: + and a final # stand for whole levels"
                ) from None
            if text.startswith("$share/"):
                raise ValueError(
                    "a shared subscription would give each daemon only part of a sensor's messages"
                )
        check_own_broker(self.broker)

    @property
    def filters(self) -> tuple[str, ...]:
        return (self.topic,) if isinstance(self.topic, str) else self.topic


class Sensors:
    """Turns messages into samples, without any I/O."""

    def __init__(self, settings: MqttSettings, context: Context) -> None:
        self._join = settings.join
        self._context = context
        self._route = lru_cache(1 << 15)(
            Router(context.name, settings.filters, settings.exclude_topics).route
        )
        self._sampler = Sampler(settings, context, settings.clock)
        self.due, self.catching_up = self._sampler.due, self._sampler.catching_up

    def samples(self, message: Message) -> Iterator[Sample]:
        name, payload, now, retained = message
        topic = name.decode(errors="replace")
        context, take = self._context, self._sampler.take
        yield from self.due(now)
        if len(topic) > MAX_TOPIC:
            context.dropped("too_large", f"a topic is longer than {MAX_TOPIC:,} characters: {topic[:80]}")
            return
        route = self._route(topic)
        if route.ignored or (len(payload) < 8 and payload in PRESENCE):
            context.ignored(context.name, topic, route.ignored or "not data")
            return
        if topic.startswith(SPARKPLUG):
            yield from self._sparkplug.samples(topic, payload, now, retained)
            return
        for reading in parse_message(payload, now):
            if isinstance(reading, BadInputError):
                context.dropped(reading.reason, f"{topic}: {reading}", route.stream)
            elif self._join:
                yield from take(context.name, reading, now, retained, topic.removesuffix("/state"))
            elif BARE not in reading.fields:
                yield from take(route.stream, reading, now, retained)
            elif self._join is False:
                reading.fields = {route.feature: reading.fields[BARE]}
                yield from take(route.stream, reading, now, retained)
            elif route.stream == route.group or route.stream not in self._sampler.streams:
                yield from take(route.group, reading, now, retained, route.feature)
            elif not is_missing(reading.fields[BARE]):
                context.dropped("malformed", f"{topic}: a bare value among objects", route.stream)

    @cached_property
    def _sparkplug(self) -> "Sparkplug":
        from vigild.collectors.mqtt.sparkplug import Sparkplug  # Few daemons need protocol buffers.

        return Sparkplug(self._sampler, self._context)


async def collect(settings: MqttSettings, context: Context) -> AsyncGenerator[Sample, None]:
    sensors = Sensors(settings, context)
    async with subscribed(settings.broker, settings.filters, context) as inbox:
        while True:
            context.alive()
            messages, quiet = await inbox.batch(WAIT), True
            sensors.catching_up(inbox.late)
            for message in messages:
                quiet = False
                for sample in sensors.samples(message):
                    yield sample
            if quiet:
                for sample in sensors.due(time.time()):
                    yield sample


source = Source(MqttSettings, collect)

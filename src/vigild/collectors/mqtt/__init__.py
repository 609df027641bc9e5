"""Learn from what sensors publish."""

import time
from collections.abc import AsyncGenerator

import aiomqtt

from vigild.collectors.mqtt.sensors import Sensors
from vigild.collectors.protocol import Context, Sample, Source
from vigild.collectors.shared.messages.sampler import MessageSettings
from vigild.collectors.shared.subscription.inbox import subscribed
from vigild.config.broker import BrokerSettings, check_own_broker
from vigild.config.stream import Duration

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


async def collect(settings: MqttSettings, context: Context) -> AsyncGenerator[Sample]:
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

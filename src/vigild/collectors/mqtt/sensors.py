# cython: boundscheck=True, wraparound=True, cdivision=False, infer_types=False
"""From the messages of MQTT topics to samples."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from vigild.collectors.mqtt.topics import Route, Router
from vigild.collectors.protocol import Context, Sample
from vigild.collectors.shared.messages.payloads import BARE, parse_message
from vigild.collectors.shared.messages.sampler import Sampler
from vigild.collectors.shared.readings import BadInputError, Reading, is_missing
from vigild.collectors.shared.subscription.frames import Message

if TYPE_CHECKING:
    from vigild.collectors.mqtt import MqttSettings
    from vigild.collectors.mqtt.sparkplug import Sparkplug

PRESENCE = frozenset([b"online", b"offline", b"Online", b"Offline"])
MAX_TOPIC = 1000
MOST_ROUTES = 1 << 15


class Sensors:
    """Turns messages into samples, without any I/O."""

    def __init__(self, settings: MqttSettings, context: Context) -> None:
        self._join = settings.join
        self._context = context
        self._router = Router(context.name, settings.filters, settings.exclude_topics)
        self._routes: dict[bytes, Route] = {}
        self._sparkplug: Sparkplug | None = None
        self._sampler = Sampler(settings, context, settings.clock)
        self.due, self.catching_up = self._sampler.due, self._sampler.catching_up

    def samples(self, message: Message) -> Iterable[Sample]:
        """Those of rounds that were due come first."""
        name, payload, now, retained = message
        if self._sampler.is_due(now):
            return self._after_due(message)
        route = self._routes.get(name) or self._find_route(name)
        if route is None:
            return ()
        if route.ignored or (len(payload) < 8 and payload in PRESENCE):
            self._context.ignored(self._context.name, route.topic, route.ignored or "not data")
            return ()
        if route.sparkplug:
            return self._sparkplug_reader().samples(route.topic, payload, now, retained)
        readings = parse_message(payload, now)
        if len(readings) == 1:
            return self._take(route, readings[0], now, retained)
        return self._take_in_turn(route, readings, now, retained)

    def _after_due(self, message: Message) -> Iterator[Sample]:
        yield from self.due(message[2])
        yield from self.samples(message)

    def _take_in_turn(
        self, route: Route, readings: list[Reading | BadInputError], now: float, retained: bool
    ) -> Iterator[Sample]:
        """A reading may need the stream that an earlier one's sample has begun."""
        for reading in readings:
            yield from self._take(route, reading, now, retained)

    def _take(self, route: Route, reading: Reading | BadInputError, now: float, old: bool) -> list[Sample]:
        sampler, context = self._sampler, self._context
        if not isinstance(reading, Reading):
            context.dropped(reading.reason, f"{route.topic}: {reading}", route.stream)
        elif self._join:
            return sampler.take(context.name, reading, now, old, route.topic.removesuffix("/state"))
        elif BARE not in reading.fields:
            return sampler.take(route.stream, reading, now, old)
        elif self._join is False:
            reading.fields = {route.feature: reading.fields[BARE]}
            return sampler.take(route.stream, reading, now, old)
        elif route.stream == route.group or route.stream not in sampler.streams:
            return sampler.take(route.group, reading, now, old, route.feature)
        elif not is_missing(reading.fields[BARE]):
            context.dropped("malformed", f"{route.topic}: a bare value among objects", route.stream)
        return []

    def _find_route(self, name: bytes) -> Route | None:
        topic = name.decode(errors="replace")
        if len(topic) > MAX_TOPIC:
            detail = f"a topic is longer than {MAX_TOPIC:,} characters: {topic[:80]}"
            self._context.dropped("too_large", detail)
            return None
        if len(self._routes) == MOST_ROUTES:
            self._routes.clear()
        route = self._routes[name] = self._router.route(topic)
        return route

    def _sparkplug_reader(self) -> Sparkplug:
        from vigild.collectors.mqtt.sparkplug import Sparkplug  # Few daemons need protocol buffers.

        self._sparkplug = self._sparkplug or Sparkplug(self._sampler, self._context)
        return self._sparkplug

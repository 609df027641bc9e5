"""Sparkplug B: a stream for each edge node and device, with the names and types from its birth."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from vigild.collectors.mqtt.sparkplug_payload import decode, value_of
from vigild.collectors.protocol import MAX_NAME, Context, Sample
from vigild.collectors.shared.messages.flat import MAX_ITEMS
from vigild.collectors.shared.messages.payloads import MAX_PAYLOAD, TOO_LARGE
from vigild.collectors.shared.messages.sampler import Sampler
from vigild.collectors.shared.readings import BadInputError, Reading
from vigild.collectors.shared.streams import Streams

NOTE = "\nsparkplug"  # No field has a line break in its name.
BIRTH_NUMBER = "bdSeq"
NOT_DATA = (BIRTH_NUMBER, "Node Control/", "Device Control/", "Properties/")
# The levels of a topic, by the type of its message.
LEVELS = {"NBIRTH": 4, "NDATA": 4, "NDEATH": 4, "DBIRTH": 5, "DDATA": 5, "DDEATH": 5}


class Birth(msgspec.Struct):
    """What later messages leave out. A death counts only if it has the `number` of the latest birth."""

    names: dict[int, str] = {}
    types: dict[str, int] = {}
    number: int | None = None


class _Sender:
    __slots__ = ("birth", "saved")

    def __init__(self, note: str | None) -> None:
        self.birth = msgspec.json.decode(note, type=Birth) if note else Birth()
        self.saved = True


class Sparkplug:
    """Only listens. A birth is kept in its stream's notes, since no new one comes after a restart."""

    def __init__(self, sampler: Sampler, context: Context) -> None:
        self._sampler = sampler
        self._context = context
        self._senders = Streams(context, lambda name: _Sender((context.recall(name) or {}).get(NOTE)))

    def samples(self, topic: str, payload: bytes, now: float, retained: bool) -> Iterator[Sample]:
        context, levels = self._context, topic.split("/")
        if len(levels) < 4 or LEVELS.get(levels[2]) != len(levels):
            context.ignored(context.name, topic, "not data")
            return
        stream, event = "/".join([context.name, levels[1], *levels[3:]]), levels[2][1:]
        try:
            if len(payload) > MAX_PAYLOAD:
                raise BadInputError("too_large", TOO_LARGE)
            sender, message = self._senders[stream], decode(payload)
            metrics = list(islice(_members(message.metrics, sender.birth.names), MAX_ITEMS + 1))
            if len(metrics) > MAX_ITEMS:
                raise BadInputError("too_many_features", f"more than {MAX_ITEMS:,} metrics in one message")
        except BadInputError as error:
            context.dropped(error.reason, f"{topic}: {error}", stream)
            return
        if event == "DEATH":
            number, latest = _birth_number(metrics), sender.birth.number
            if not retained and (None in (number, latest) or number == latest):
                context.gone(stream)
            return
        if event == "BIRTH":
            sender.birth, sender.saved = _birth(metrics), False
        for reading in self._readings(stream, sender.birth, metrics, message.timestamp, event):
            yield from self._sampler.take_fields(stream, reading, now, retained)
        if not sender.saved and (notes := context.recall(stream)) is not None:
            context.remember(stream, notes | {NOTE: msgspec.json.encode(sender.birth).decode()})
            sender.saved = True

    def _readings(
        self, stream: str, birth: Birth, metrics: list[tuple[str, Any]], sent: int, event: str
    ) -> list[Reading]:
        """One, unless a metric comes several times, as it does from a sender that buffers."""
        readings = [Reading({}, sent or None)]
        times = [0]
        for name, metric in sorted(metrics, key=lambda pair: pair[1].timestamp):
            if not name:
                detail = f"no birth has named the alias {metric.alias}: ask the edge node for a rebirth"
                self._context.dropped("malformed", detail, stream)
            elif name.startswith(NOT_DATA):
                self._context.ignored(stream, name, "not data")
            elif metric.is_historical and event != "BIRTH":
                self._context.dropped("bad_time", f"{name} is marked as history, not as the present", stream)
            elif not metric.HasField("template_value"):
                if name in readings[-1].fields:
                    readings.append(Reading({}, sent or None))
                    times.append(0)
                readings[-1].fields[name] = value_of(metric, metric.datatype or birth.types.get(name, 0))
                times[-1] = metric.timestamp
        if len(readings) > 1 or not sent:
            for reading, time in zip(readings, times, strict=True):
                reading.time = time or reading.time
        return readings


def _members(metrics: Any, names: dict[int, str], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each metric with its name, which is empty if unknown. A template's members are `TEMPLATE/MEMBER`."""
    for metric in metrics:
        name = names.get(metric.alias, "") if metric.HasField("alias") else ""
        name = prefix + metric.name.decode(errors="replace") if metric.name else name
        if len(name) > MAX_NAME:
            raise BadInputError("too_large", f"a name is longer than {MAX_NAME} characters")
        yield name, metric
        if name and not metric.template_value.is_definition:
            yield from _members(metric.template_value.metrics, names, f"{name}/")


def _birth(metrics: list[tuple[str, Any]]) -> Birth:
    names = {metric.alias: name for name, metric in metrics if name and metric.HasField("alias")}
    return Birth(names, {name: metric.datatype for name, metric in metrics}, _birth_number(metrics))


def _birth_number(metrics: list[tuple[str, Any]]) -> int | None:
    return next((m.long_value or m.int_value for name, m in metrics if name == BIRTH_NUMBER), None)

"""From a source's fields to a stream's features: chosen, finite, limited, and with counters as rates."""

import re
from collections.abc import Callable, Mapping
from math import inf, isfinite
from sys import intern
from typing import Any, TypeVar

from vigild.collectors.kinds import CLOCK, COUNTER, GAUGE, Trend, kind_by_name, reads_the_time
from vigild.collectors.protocol import MAX_FEATURES, MAX_NAME, Context
from vigild.collectors.rates import Rates
from vigild.collectors.readings import BadInputError, as_number, is_missing

# Messages that arrive in a clump would give huge rates.
SHORTEST_SPAN = 0.5
SPARE_STREAMS = 1000
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")

T = TypeVar("T")


def rate_name(name: str) -> str:
    """
    >>> rate_name("meter.Total"), rate_name('requests_total{code="200"}')
    ('meter.Total_rate', 'requests_total_rate{code="200"}')
    """
    metric, brace, labels = name.partition("{")
    return f"{metric}_rate{brace}{labels}"


def check_name(name: str) -> None:
    if len(name) > MAX_NAME:
        raise BadInputError("too_large", f"a name is longer than {MAX_NAME} characters: {name[:80]!r}")
    if CONTROLS.search(name):
        raise BadInputError("malformed", f"a name has control characters: {name!r}")


class _Field:
    __slots__ = ("feature", "kind", "rate", "rated", "trend")

    def __init__(self, name: str, kind: str, trend: Trend | None) -> None:
        self.kind = kind
        self.feature = intern(rate_name(name) if kind == COUNTER else name)
        self.trend = trend
        self.rate: float | None = None
        self.rated = -inf


class Features:
    """One stream's features. `values` holds the latest of each, which merges partial updates."""

    __slots__ = ("_context", "_fields", "_marked", "_rates", "_room", "stream", "values")

    def __init__(self, stream: str, marked: Callable[[str], str | None], context: Context) -> None:
        self.stream = stream
        self.values: dict[str, float] = {}
        self._marked = marked
        self._context = context
        self._fields: dict[str, _Field] = {}
        self._rates = Rates()
        self._room = MAX_FEATURES

    def update(
        self, fields: Mapping[str, Any], time: float | None, kinds: Mapping[str, str] | None = None
    ) -> bool:
        """Take some fields, and say whether any gave a value.

        `time` is None if they are of unknown age. `kinds` has those that the source declares.
        """
        values, fresh = self.values, False
        for name, raw in fields.items():
            value = raw if type(raw) is float else as_number(raw)
            field = self._fields.get(name) or self._meet(name, raw, time, kinds.get(name) if kinds else None)
            if field is None:
                continue
            if value is not None and not isfinite(value):
                self._context.dropped("not_finite", f"{name} is {value}", self.stream)
                value = None
            if value is not None and field.trend and field.trend.follow(value, time or 0) is not field.kind:
                field = self._reconsider(name, field, field.trend)
            if value is not None and field.kind is not GAUGE:
                value = self._rate(name, field, value, time)
            if value is None:
                values.pop(field.feature, None)
            else:
                values[field.feature] = value
                fresh = True
        return fresh

    def _meet(self, name: str, raw: object, time: float | None, declared: str | None) -> _Field | None:
        """Only fields with numbers to learn from take up room."""
        try:
            check_name(name)
        except BadInputError as error:
            self._context.dropped(error.reason, str(error), self.stream)
            return None
        marked = self._marked(name)
        noted = (self._context.recall(self.stream) or {}).get(name)
        kind = marked or declared or noted or kind_by_name(name)
        value = as_number(raw)
        if kind not in (GAUGE, COUNTER) and kind != noted:
            self._context.ignored(self.stream, name, kind)
        elif value is None:
            self._context.ignored(self.stream, name, "missing" if is_missing(raw) else "text")
        elif not isfinite(value):
            self._context.dropped("not_finite", f"{name} is {value}", self.stream)
        elif not self._room:
            self._context.dropped(
                "too_many_features", f"{name} is past {MAX_FEATURES:,} features", self.stream
            )
        else:
            if not marked and kind == GAUGE and time and reads_the_time(value, time):
                kind = CLOCK
            kind = intern(kind)
            settled = noted is not None
            trend = None if marked or declared else Trend(kind, value, time or 0, settled=settled)
            return self._add(name, kind, trend)
        return None

    def _add(self, name: str, kind: str, trend: Trend | None) -> _Field:
        field = self._fields[intern(name)] = _Field(name, kind, trend)
        self._room -= 1
        if kind != GAUGE:
            why = "a counter, whose rate is learned" if kind == COUNTER else kind
            self._context.ignored(self.stream, name, why)
        return field

    def _reconsider(self, name: str, field: _Field, trend: Trend) -> _Field:
        if not self._room:
            field.trend = None
            return field
        self.values.pop(field.feature, None)
        self._context.remember(self.stream, (self._context.recall(self.stream) or {}) | {name: trend.kind})
        return self._add(name, trend.kind, trend)

    def _rate(self, name: str, field: _Field, total: float, time: float | None) -> float | None:
        if field.kind == COUNTER and time is not None and not 0 <= time - field.rated < SHORTEST_SPAN:
            rate = self._rates.rate(name, total, time)
            field.rate, field.rated = rate if rate is not None and isfinite(rate) else None, time
        return field.rate


class Streams(dict[str, T]):
    """A collector's state by stream, made on demand. It shrinks to the streams that the daemon has kept."""

    def __init__(self, context: Context, make: Callable[[str], T]) -> None:
        self._context = context
        self._make = make
        self._sweep_at = SPARE_STREAMS

    def __missing__(self, stream: str) -> T:
        check_name(stream)
        if len(self) >= self._sweep_at:
            for name in [name for name in self if self._context.recall(name) is None]:
                del self[name]
            self._sweep_at = len(self) + SPARE_STREAMS
        state = self[stream] = self._make(stream)
        return state

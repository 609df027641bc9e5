"""From a source's fields to a stream's features: chosen, finite, limited, and with counters as rates."""

import re
from collections.abc import Callable, Mapping
from math import inf, isfinite
from sys import intern
from typing import Any, TypeVar

from vigild.collectors.kinds import (
    CLOCK,
    COUNTER,
    GAUGE,
    RISES_FROM_THE_START,
    RISES_LATER,
    Trend,
    kind_by_name,
    reads_the_time,
)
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


class _Field(Trend, kw_only=True, gc=False):
    """One object, since a daemon may hold 100,000. The trend is followed only if the kind was `guessed`."""

    feature: str
    guessed: bool


class _Counters:
    """Rates that are held for `SHORTEST_SPAN`."""

    __slots__ = ("_held", "_rates")

    def __init__(self) -> None:
        self._rates = Rates()
        self._held: dict[str, tuple[float | None, float]] = {}

    def rate(self, name: str, total: float, time: float | None) -> float | None:
        rate, rated = self._held.get(name, (None, -inf))
        if time is not None and not 0 <= time - rated < SHORTEST_SPAN:
            rate = self._rates.rate(name, total, time)
            rate = rate if rate is not None and isfinite(rate) else None
            self._held[name] = (rate, time)
        return rate


class Features:
    """One stream's features. `values` holds the latest of each, which merges partial updates."""

    __slots__ = ("_context", "_counters", "_fields", "_marked", "_spent", "stream", "values")

    def __init__(self, stream: str, marked: Callable[[str], str | None], context: Context) -> None:
        self.stream = stream
        self.values: dict[str, float] = {}
        self._marked = marked
        self._context = context
        self._fields: dict[str, _Field] = {}
        self._counters: _Counters | None = None  # Most streams have none.
        self._spent = 0  # Features, including those of kinds that a field has had before.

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
            kind = field.kind
            if value is not None and field.guessed and field.follow(value, time or 0) is not kind:
                self._reconsider(name, field, kind)
            if value is not None and field.kind is not GAUGE:
                value = self._rate(name, value, time) if field.kind == COUNTER else None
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
        elif self._spent == MAX_FEATURES:
            self._context.dropped(
                "too_many_features", f"{name} is past {MAX_FEATURES:,} features", self.stream
            )
        else:
            if not marked and kind == GAUGE and time and reads_the_time(value, time):
                kind = CLOCK
            needed = RISES_FROM_THE_START if noted is None else RISES_LATER
            guessed = not (marked or declared)
            field = _Field(intern(kind), value, value, time or 0, needed, feature=name, guessed=guessed)
            self._fields[intern(name)] = field
            self._name_feature(name, field)
            return field
        return None

    def _name_feature(self, name: str, field: _Field) -> None:
        field.feature = intern(rate_name(name) if field.kind == COUNTER else name)
        self._spent += 1
        if field.kind != GAUGE:
            why = "a counter, whose rate is learned" if field.kind == COUNTER else field.kind
            self._context.ignored(self.stream, name, why)

    def _reconsider(self, name: str, field: _Field, former_kind: str) -> None:
        if self._spent == MAX_FEATURES:
            field.kind, field.guessed = former_kind, False
            return
        self.values.pop(field.feature, None)
        self._context.remember(self.stream, (self._context.recall(self.stream) or {}) | {name: field.kind})
        self._name_feature(name, field)

    def _rate(self, name: str, total: float, time: float | None) -> float | None:
        self._counters = self._counters or _Counters()
        return self._counters.rate(name, total, time)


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

"""From a source's fields to a stream's features: counters as rates, and text as states."""

import re
from collections.abc import Callable, Mapping
from math import isfinite
from sys import intern
from typing import Any, TypeVar

from vigild.collectors.kinds import (
    AS_RATE,
    AS_STATE,
    CLOCK,
    COUNTER,
    GAUGE,
    UNDECIDED,
    kind_by_name,
    reads_the_time,
)
from vigild.collectors.protocol import MAX_FEATURES, MAX_NAME, Context
from vigild.collectors.readings import BadInputError, as_number, is_missing, is_switch
from vigild.collectors.totals import Total
from vigild.collectors.trends import STILL, Trend
from vigild.collectors.units import Units, split_measure
from vigild.collectors.words import FREE_TEXT, Words, is_label, words_key

SPARE_STREAMS = 1000
MOST_PASSED_OVER = 100
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
NUMERIC = (GAUGE, COUNTER, UNDECIDED)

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
    worded: bool  # It began with a word such as "on", so other words are states.
    total: Total | None = None


# These stand in for the fields that need no second look: never, or not while they hold text.
LEFT_OUT = _Field(feature="", guessed=False, worded=False)
LABEL = _Field(feature="", guessed=False, worded=False)


class Features:
    """One stream's features. `values` holds the latest of each, which merges partial updates.

    What was found out about a field is kept in the stream's notes, so that a restart changes no feature.
    """

    __slots__ = (
        "_context", "_fields", "_marked", "_spent", "_units", "_unsaved", "_words", "stream", "values"
    )  # fmt: skip

    def __init__(self, stream: str, marked: Callable[[str], str | None], context: Context) -> None:
        self.stream = stream
        self.values: dict[str, float] = {}
        self._marked = marked
        self._context = context
        self._fields: dict[str, _Field] = {}
        self._spent = 0  # Features, including those of kinds that a field has had before.
        # Most streams have none of these.
        self._words: dict[str, Words] | None = None
        self._units: Units | None = None
        self._unsaved: dict[str, str] | None = None

    def update(
        self,
        fields: Mapping[str, Any],
        time: float | None,
        kinds: Mapping[str, str] | None = None,
        late: bool = False,
    ) -> bool:
        """Take some fields, and say whether any gave a value.

        `time` is None if they are of unknown age. `kinds` has those that the source declares.
        `late` ones have waited, so that `time` is too rough for a rate.
        """
        values, known, fresh, moment = self.values, self._fields, False, time or 0.0
        for name, raw in fields.items():
            field = known.get(name)
            if field is LEFT_OUT:
                continue
            value = raw if type(raw) is float else as_number(raw)
            if field is LABEL:
                if value is None:
                    continue
                del known[name]
                field = None
            if field is None or value is None or (field.worded and self._words):
                if (taken := self._take_text(name, raw, value, time)) is not None:
                    fresh |= taken
                    continue
                field = field or self._meet(name, raw, value, moment, kinds.get(name) if kinds else None)
                if field is None:
                    continue
            if value is not None and isfinite(value):
                kind = field.kind
                if field.guessed and field.follow(value, moment) is not kind:
                    self._reconsider(name, field, kind)
                if field.kind is not GAUGE:
                    rate = field.total.rate(value, None if late else time) if field.total else None
                    value = rate if field.kind == COUNTER else None
            elif value is not None:
                self._context.dropped("not_finite", f"{name} is {value}", self.stream)
                value = None
            if value is None:
                values.pop(field.feature, None)
            else:
                values[field.feature] = value
                fresh = True
        if self._unsaved and (notes := self._context.recall(self.stream)) is not None:
            self._context.remember(self.stream, notes | self._unsaved)
            self._unsaved = None
        return fresh

    def measured(self, name: str, value: object, unit: str) -> tuple[str, object]:
        """The field and the value of a reading that comes with its unit."""
        self._units = self._units or Units(self._noted, self._note)
        return self._units.convert(name, value, unit)

    def values_of(self, name: str) -> dict[str, float]:
        """The present values of the features that come from this field."""
        field, words = self._fields.get(name), self._words_of(name)
        values = self.values
        found = {field.feature: values[field.feature]} if field and field.feature in values else {}
        return found | {flag: values[flag] for flag in words.features if flag in values} if words else found

    def kind_of(self, name: str) -> str | None:
        """What a field of numbers seems to be, as it would be noted."""
        field = self._fields.get(name)
        return None if field is None or not field.feature else STILL if field.stands_still() else field.kind

    def is_steady_gauge(self, name: str) -> bool:
        return name in self._fields and self._fields[name].is_far_from_counting()

    def is_state(self, name: str) -> bool:
        return (words := self._words_of(name)) is not None and words.is_state

    def may_be_state(self, name: str) -> bool:
        return (words := self._words_of(name)) is not None and not words.is_free

    def _words_of(self, name: str) -> Words | None:
        return self._words.get(name) if self._words else None

    def _noted(self, key: str) -> str | None:
        return (self._context.recall(self.stream) or {}).get(key)

    def _note(self, key: str, note: str) -> None:
        """It waits until the stream has had its first sample."""
        self._unsaved = (self._unsaved or {}) | {key: note}

    def _meet(
        self, name: str, raw: object, value: float | None, time: float, declared: str | None
    ) -> _Field | None:
        """Only fields with numbers to learn from take up room."""
        if not self._is_sound(name):
            return None
        marked, noted = self._marked(name), self._noted(name)
        kind = marked or declared or noted or kind_by_name(name)
        if kind not in NUMERIC and kind != noted:
            self._context.ignored(self.stream, name, kind)
            self._pass_over(name, LEFT_OUT)
        elif value is None:
            if self._words_of(name) is None:
                self._context.ignored(self.stream, name, "missing" if is_missing(raw) else FREE_TEXT)
                if not marked and is_label(name):
                    self._pass_over(name, LABEL)
        elif not isfinite(value):
            self._context.dropped("not_finite", f"{name} is {value}", self.stream)
        elif self._has_room(name):
            if not marked and kind == GAUGE and time and reads_the_time(value, time):
                kind = CLOCK
            worded = is_switch(raw) or self._words_of(name) is not None
            field = _Field(feature=name, guessed=not (marked or declared), worded=worded)
            field.begin(intern(kind), value, time, settled=noted is not None)
            self._fields[intern(name)] = field
            self._name_feature(name, field, exact=declared == COUNTER)
            return field
        return None

    def _pass_over(self, name: str, stand_in: _Field) -> None:
        if len(self._fields) < MOST_PASSED_OVER:
            self._fields[intern(name)] = stand_in

    def _is_sound(self, name: str) -> bool:
        try:
            check_name(name)
        except BadInputError as error:
            self._context.dropped(error.reason, str(error), self.stream)
            return False
        return True

    def _has_room(self, name: str) -> bool:
        if self._spent >= MAX_FEATURES:
            detail = f"{name} is past {MAX_FEATURES:,} features"
            self._context.dropped("too_many_features", detail, self.stream)
        return self._spent < MAX_FEATURES

    def _name_feature(self, name: str, field: _Field, *, exact: bool = False) -> None:
        field.feature = intern(rate_name(name) if field.kind == COUNTER else name)
        field.total = (field.total or Total(exact=exact)) if field.kind in (COUNTER, UNDECIDED) else None
        self._spent += field.kind != UNDECIDED
        if field.kind != GAUGE:
            self._context.ignored(self.stream, name, AS_RATE if field.kind == COUNTER else field.kind)

    def _reconsider(self, name: str, field: _Field, former_kind: str) -> None:
        if not self._has_room(name):
            field.kind, field.guessed = former_kind, False
            return
        self.values.pop(field.feature, None)
        self._note(name, self.kind_of(name) or GAUGE)
        self._name_feature(name, field)

    def _take_text(self, name: str, raw: object, value: float | None, time: float | None) -> bool | None:
        """Whether the field gave a value as text, or None if it is to be read as a number."""
        field, words = self._fields.get(name), self._words_of(name)
        if type(raw) is str and value is None and (measure := split_measure(raw)):
            return self.update(dict([self.measured(name, *measure)]), time)
        is_word = type(raw) is str and value is None and not is_missing(raw)
        if words is None and (field is None or (field.worded and is_word)):
            words = self._meet_words(name, is_word=is_word)
        if words is None:
            return None
        # Among other words, "off" is one more, unless the field began as a switch.
        if not is_word and not (field is None and is_switch(raw) and self._noted(name) != GAUGE):
            self._show(words, words.without_word(present=value is not None or raw == "none"))
            return None
        # A switch keeps its position while it says something else. A measurement is then missing.
        if field and field.last not in (0, 1):
            self.values.pop(field.feature, None)
        return self._take_word(name, words, str(raw), time or 0.0)

    def _meet_words(self, name: str, *, is_word: bool) -> Words | None:
        noted = self._noted(words_key(name))
        if (noted is None and not is_word) or len(self._words or ()) >= MAX_FEATURES:
            return None
        marked = self._marked(name)
        if (marked or kind_by_name(name)) != GAUGE or (is_label(name) and not marked):
            return None
        if len(name) > MAX_NAME or CONTROLS.search(name):
            return None
        if self._words is None:
            self._words = {}
        words = self._words[name] = Words(name, noted, recurring=name in self._fields)
        self._spent += len(words.features)
        if name in self._fields:
            self._note(name, GAUGE)
        self._context.ignored(self.stream, name, AS_STATE if words.features else FREE_TEXT)
        return words

    def _take_word(self, name: str, words: Words, text: str, time: float) -> bool:
        before = words.features
        flags = words.take(text, time, room=MAX_FEATURES - self._spent)
        if words.features is not before:
            self._spent += max(len(words.features) - len(before), 0)
            self._note(words_key(name), words.note())
            self._context.ignored(self.stream, name, AS_STATE if words.features else FREE_TEXT)
            for feature in before:
                self.values.pop(feature, None)
        if self._spent >= MAX_FEATURES and words.is_state and not any(flags.values()):
            self._has_room(name)
        self.values.update(flags)
        return bool(flags)

    def _show(self, words: Words, flags: dict[str, float]) -> None:
        for feature in words.features:
            self.values.pop(feature, None)
        self.values.update(flags)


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

"""From a source's fields to a stream's features: counters as rates, and text as states."""

from collections.abc import Callable, Mapping
from math import isfinite, nan
from sys import intern
from typing import Any

import cython

from vigild.collectors.protocol import MAX_NAME, Context
from vigild.collectors.shared.fields.kinds import (
    AS_RATE,
    CLOCK,
    COUNTER,
    GAUGE,
    UNDECIDED,
    kind_by_name,
    reads_the_time,
)
from vigild.collectors.shared.fields.ledger import CONTROLS, Ledger
from vigild.collectors.shared.fields.states import States
from vigild.collectors.shared.fields.totals import Total
from vigild.collectors.shared.fields.trends import STILL, Trend
from vigild.collectors.shared.fields.units import Units, split_measure
from vigild.collectors.shared.fields.words import FREE_TEXT, Words, is_label, is_state_name, words_key
from vigild.collectors.shared.readings import as_number, is_missing, is_switch

MOST_PASSED_OVER = 100
NUMERIC = (GAUGE, COUNTER, UNDECIDED)


def rate_name(name: str) -> str:
    """
    >>> rate_name("meter.Total"), rate_name('requests_total{code="200"}')
    ('meter.Total_rate', 'requests_total_rate{code="200"}')
    """
    metric, brace, labels = name.partition("{")
    return f"{metric}_rate{brace}{labels}"


@cython.no_gc
@cython.cclass
class _Field(Trend):
    """One object, since a daemon may hold 100,000. The trend is followed only if the kind was `guessed`."""

    def __init__(
        self, kind: str, value: float, time: float, *, settled: bool, guessed: bool, worded: bool
    ) -> None:
        super().__init__(kind, value, time, settled=settled)
        self.feature = ""
        self.value = nan  # The feature's latest, or NaN while it is missing.
        self.guessed = guessed
        self.worded = worded  # It began with a word such as "on", so other words are states.
        self.total: Total | None = None


# These stand in for the fields that need no second look: never, or not while they hold text.
LEFT_OUT = _Field(GAUGE, 0, 0, settled=True, guessed=False, worded=False)
LABEL = _Field(GAUGE, 0, 0, settled=True, guessed=False, worded=False)


class Features:
    """One stream's features. Each keeps its latest value, which merges partial updates."""

    def __init__(self, stream: str, marked: Callable[[str], str | None], context: Context) -> None:
        self.stream = stream
        self._marked = marked
        self._ledger = Ledger(stream, context)
        self._fields: dict[str, _Field] = {}
        # Most streams have neither.
        self._states: States | None = None
        self._units: Units | None = None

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
        known, fresh, moment = self._fields, False, time or 0.0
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
            if field is None or value is None or (field.worded and self._states):
                if (taken := self._take_text(name, raw, value, time)) is not None:
                    fresh |= taken
                    continue
                field = field or self._meet(name, raw, value, moment, kinds.get(name) if kinds else None)
                if field is None:
                    continue
            number = 0.0 if value is None else value
            if value is not None and number - number == 0:  # Compiled, this is far cheaper than isfinite.
                kind = field.kind
                if field.guessed and field.follow(number, moment) is not kind:
                    self._reconsider(name, field, kind)
                if field.kind is not GAUGE:
                    rate = field.total.rate(value, None if late else time) if field.total else None
                    value = rate if field.kind == COUNTER else None
            elif value is not None:
                self._ledger.drop("not_finite", f"{name} is {value}")
                value = None
            if value is None:
                field.value = nan
            else:
                field.value, fresh = value, True
        if self._ledger.unsaved:
            self._ledger.save()
        return fresh

    def values(self) -> dict[str, float]:
        values = {}
        for field in self._fields.values():
            if field.value == field.value:
                values[field.feature] = field.value
        return values | self._states.flags if self._states else values

    def forget_values(self) -> None:
        """For a source whose every update is whole."""
        for field in self._fields.values():
            field.value = nan
        if self._states:
            self._states.flags.clear()

    def measured(self, name: str, value: object, unit: str) -> tuple[str, object]:
        """The field and the value of a reading that comes with its unit."""
        self._units = self._units or Units(self._ledger.noted, self._ledger.note)
        return self._units.convert(name, value, unit)

    def values_of(self, name: str) -> dict[str, float]:
        """The present values of the features that come from this field."""
        field = self._fields.get(name)
        found = {field.feature: field.value} if field and field.value == field.value else {}
        return found | self._states.flags_of(name) if self._states else found

    def kind_of(self, name: str) -> str | None:
        """What a field of numbers seems to be, as it would be noted."""
        field = self._fields.get(name)
        return None if field is None or not field.feature else STILL if field.stands_still() else field.kind

    def is_steady_gauge(self, name: str) -> bool:
        return name in self._fields and self._fields[name].is_far_from_counting()

    def is_state(self, name: str) -> bool:
        return (words := self._words_of(name)) is not None and words.is_state

    def may_be_state(self, name: str) -> bool:
        if words := self._words_of(name):
            return not words.is_free
        marked = self._marked(name)
        sound = len(name) <= MAX_NAME and not CONTROLS.search(name)
        return sound and (marked == GAUGE if marked else kind_by_name(name) == GAUGE and not is_label(name))

    def _words_of(self, name: str) -> Words | None:
        return self._states.get(name) if self._states else None

    def _meet(
        self, name: str, raw: object, value: float | None, time: float, declared: str | None
    ) -> _Field | None:
        """Only fields with numbers to learn from take up room."""
        if not self._ledger.accepts(name):
            return None
        marked, noted = self._marked(name), self._ledger.noted(name)
        kind = marked or declared or noted or kind_by_name(name)
        if kind not in NUMERIC and kind != noted:
            self._ledger.explain(name, kind)
            self._pass_over(name, LEFT_OUT)
        elif value is None:
            if self._words_of(name) is None:
                self._ledger.explain(name, "missing" if is_missing(raw) else FREE_TEXT)
                if not marked and is_label(name):
                    self._pass_over(name, LABEL)
        elif not isfinite(value):
            self._ledger.drop("not_finite", f"{name} is {value}")
        elif self._ledger.has_room(name):
            if not marked and kind == GAUGE and time and reads_the_time(value, time):
                kind = CLOCK
            worded = is_switch(raw) or self._words_of(name) is not None
            guessed, settled = not (marked or declared), noted is not None
            field = _Field(intern(kind), value, time, settled=settled, guessed=guessed, worded=worded)
            self._fields[intern(name)] = field
            self._name_feature(name, field, exact=declared == COUNTER)
            return field
        return None

    def _pass_over(self, name: str, stand_in: _Field) -> None:
        if len(self._fields) < MOST_PASSED_OVER:
            self._fields[intern(name)] = stand_in

    def _name_feature(self, name: str, field: _Field, exact: bool) -> None:
        field.feature = intern(rate_name(name) if field.kind == COUNTER else name)
        field.total = (field.total or Total(exact=exact)) if field.kind in (COUNTER, UNDECIDED) else None
        self._ledger.spend(field.kind != UNDECIDED)
        if field.kind != GAUGE:
            self._ledger.explain(name, AS_RATE if field.kind == COUNTER else field.kind)

    def _reconsider(self, name: str, field: _Field, former_kind: str) -> None:
        if not self._ledger.has_room(name):
            field.kind, field.guessed = former_kind, False
            return
        field.value = nan
        self._ledger.note(name, self.kind_of(name) or GAUGE)
        self._name_feature(name, field, exact=False)

    def _take_text(self, name: str, raw: object, value: float | None, time: float | None) -> bool | None:
        """Whether the field gave a value as text, or None if it is to be read as a number."""
        field, is_word = self._fields.get(name), type(raw) is str and value is None and not is_missing(raw)
        if raw == "none" and field is None:  # As a fault or an alarm, it is a state like any other.
            is_word = is_state_name(name) or self.is_state(name)
        if is_word and (measure := split_measure(str(raw))):
            return self.update(dict([self.measured(name, *measure)]), time)
        if self._words_of(name) is None and (field is None or (field.worded and is_word)):
            self._meet_words(name, is_word=is_word)
        if not self._states or name not in self._states:
            return None
        # Among other words, "off" is one more, unless the field began as a switch.
        if not is_word and not (field is None and is_switch(raw) and self._ledger.noted(name) != GAUGE):
            self._states.take_other(name, missing=value is None)
            return None
        # A switch keeps its position while it says something else. A measurement is then missing.
        if field and field.last not in (0, 1):
            field.value = nan
        return self._states.take(name, str(raw), time or 0.0)

    def _meet_words(self, name: str, *, is_word: bool) -> None:
        if (is_word or self._ledger.noted(words_key(name)) is not None) and self.may_be_state(name):
            self._states = self._states or States(self._ledger)
            self._states.meet(name, recurring=name in self._fields)
            if name in self._fields:
                self._ledger.note(name, GAUGE)

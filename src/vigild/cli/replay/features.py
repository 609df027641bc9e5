"""Make features of a file's columns as the live sources do, so that a daemon meets the same ones."""

from collections.abc import Collection
from dataclasses import replace
from math import isfinite

import numpy as np
from numpy.typing import NDArray

from vigild.cli.replay.cells import Columns, Held, follow_number, follow_words
from vigild.cli.replay.growth import Growth, mostly_rises
from vigild.cli.tables.batch import Batch
from vigild.collectors.shared.fields.features import NUMERIC, Features, rate_name
from vigild.collectors.shared.fields.kinds import (
    AS_RATE,
    AS_STATE,
    COUNTER,
    GAUGE,
    FieldSettings,
    kind_by_name,
    marker,
)
from vigild.collectors.shared.fields.trends import STILL
from vigild.collectors.shared.fields.words import FREE_TEXT, words_key
from vigild.collectors.survey import Survey

# What a column is gets settled from so many of its first rows. By default, the warm-up takes as many.
HEAD = 300


class ColumnFeatures:
    """Gauges pass as they are. Counters, states and the columns that may be either go a row at a time.

    `notes` are those that the stream has in a daemon, and `known` the features that it has learned.
    """

    def __init__(self, settings: FieldSettings, notes: dict[str, str], known: Collection[str]) -> None:
        self._marked = marker(settings)
        self._survey = Survey("")
        self._survey.remember("", dict(notes))
        self._features = Features("", self._marked, self._survey)
        self._known = known
        self._growth = Growth()
        self._rows = 0
        self._numbers: dict[str, str] = {}  # The kind that each column of numbers began as.
        self._texts: dict[str, bool] = {}  # Whether each column with text may be a state.
        self._followed: dict[str, None] = {}  # Numbers that go a row at a time.
        self._fixed: set[str] = set()  # Gauges, however they move.
        self._held = Held()

    @property
    def notes(self) -> dict[str, str]:
        return self._survey.notes[""]

    def convert(self, batch: Batch) -> Batch:
        if batch.times is None:
            times = np.arange(self._rows, self._rows + len(batch.values), dtype=np.float64)
        else:
            times = batch.times
        self._rows += len(times)
        self._meet_texts(batch, times)
        self._meet_numbers(batch, times)
        values, names = self._held.merge(batch)
        for name in self._growth.suspects(values, names):
            if self._numbers.get(name) in (GAUGE, STILL) and name not in self._fixed:
                self._followed[name] = None
                self.notes.setdefault(name, GAUGE)
        slow = [*dict.fromkeys([*self._followed, *(name for name, state in self._texts.items() if state)])]
        fast = [i for i, name in enumerate(names) if name not in slow and self._is_gauge(name)]
        if not slow and len(fast) == len(names):
            return replace(batch, values=values, names=names)
        columns = {names[i]: values[:, i] for i in fast} | self._follow(batch, times.tolist(), slow)
        order = [*dict.fromkeys([*(name for name in names if name in columns), *columns])]
        values = np.column_stack([columns[name] for name in order]) if order else np.empty((len(times), 0))
        return replace(batch, values=values, names=order)

    def decisions(self) -> dict[str, str]:
        """What each column turned out to be."""
        unused = self._survey.unused[""]
        kinds = {name: self._features.kind_of(name) or kind for name, kind in self._numbers.items()}
        decided = {name: {COUNTER: AS_RATE, STILL: GAUGE}.get(kind, kind) for name, kind in kinds.items()}
        for name in self._texts:
            if unused.get(name) == AS_STATE or name not in decided:
                decided[name] = unused.get(name, FREE_TEXT)
        return decided

    def is_marked(self, name: str) -> bool:
        return self._marked(name) is not None

    def _is_gauge(self, name: str) -> bool:
        return self._numbers.get(name, GAUGE) in NUMERIC or self._numbers[name] == STILL

    def _meet_texts(self, batch: Batch, times: NDArray[np.float64]) -> None:
        for name, texts in batch.texts.items():
            if name in self._texts or not (worded := texts.fill_null("") != "").any():
                continue
            first = int(worded.arg_max() or 0) if name not in self._numbers else 0
            head = batch.part(slice(first, first + HEAD))
            cells = [cell for cell in head.cells(name) if cell not in (None, "")]
            words = [cell for cell in cells if isinstance(cell, str)]
            if not words:
                continue
            self._texts[name] = False
            if 2 * len(words) > len(cells) and not _has_numbers(batch.part(slice(first)), name):
                self._texts[name] = self._try_words(name, head, times[first:])

    def _try_words(self, name: str, head: Batch, times: NDArray[np.float64]) -> bool:
        """A state is one from its first row, and free text never is."""
        trial = self._trial(name, head, times)
        if trial.is_state(name) and name not in self._numbers and name not in self._known:
            self.notes.setdefault(words_key(name), "")
        return trial.may_be_state(name)

    def _meet_numbers(self, batch: Batch, times: NDArray[np.float64]) -> None:
        met = []
        for column, name in enumerate(batch.names):
            if name in self._numbers or self._texts.get(name):
                continue
            present = np.isfinite(batch.values[:, column])
            if present[first := int(present.argmax())]:
                met.append(name)
                self._meet_number(name, batch, column, slice(first, first + HEAD), times)
        if not any(map(self._is_gauge, self._numbers)) and not any(self._texts.values()):
            # With nothing else to learn from, even a steady climb is worth it.
            for name in [name for name in met if name in self.notes]:
                self._numbers[name] = self.notes[name] = GAUGE
                self._fixed.add(name)

    def _meet_number(
        self, name: str, batch: Batch, column: int, head: slice, times: NDArray[np.float64]
    ) -> None:
        marked, noted = self._marked(name), self.notes.get(name)
        learned = COUNTER if rate_name(name) in self._known else GAUGE if name in self._known else None
        kind = marked or noted or learned or kind_by_name(name)
        follow = kind in (COUNTER, STILL)
        if marked == GAUGE:
            self._fixed.add(name)
        elif learned and not (marked or noted):
            self.notes[name] = learned
        elif (
            not (marked or noted)
            and kind in NUMERIC
            and (kind != GAUGE or mostly_rises(batch.values[head, column]))
        ):
            rows = batch.part(head)
            kind = self._trial(name, rows, times[head]).kind_of(name) or kind
            if kind not in (*NUMERIC, STILL) or kind == COUNTER or len(rows.values) == HEAD:
                self.notes[name] = kind
            elif kind_by_name(name) != GAUGE:
                kind = self.notes[name] = GAUGE if kind == GAUGE else STILL
            follow = kind in (*NUMERIC, STILL)
        self._numbers[name] = kind
        if follow:
            self._followed[name] = None

    def _trial(self, name: str, head: Batch, times: NDArray[np.float64]) -> Features:
        trial = Features("", self._marked, Survey(""))
        for cell, time in zip(head.cells(name), times.tolist(), strict=False):
            if cell is not None:
                trial.update({name: cell}, time)
        return trial

    def _follow(self, batch: Batch, times: list[float], names: list[str]) -> Columns:
        columns: Columns = {}
        for name in names:
            if self._texts.get(name):
                columns |= follow_words(self._features, name, batch.cells(name), times)
                self._texts[name] = self._features.may_be_state(name)
            else:
                columns |= follow_number(self._features, name, batch.cells(name), times)
                if self._features.is_steady_gauge(name):
                    del self._followed[name]
        return columns


def _has_numbers(batch: Batch, name: str) -> bool:
    return any(isinstance(cell, float) and isfinite(cell) for cell in batch.cells(name))

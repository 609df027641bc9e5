"""Treat a file's counters, clocks and ids as the live sources do, so a daemon meets the same features."""

from collections.abc import Container
from dataclasses import replace
from math import isfinite

import numpy as np

from vigild.cli.tables.batch import Batch
from vigild.collectors.fields import Features, rate_name
from vigild.collectors.kinds import GAUGE, FieldSettings, kind_by_name, marker
from vigild.collectors.survey import Survey


class Counters:
    """Only columns that the settings or their names single out take this slower way, a row at a time."""

    def __init__(self, settings: FieldSettings) -> None:
        self._marked = marker(settings)
        self._survey = Survey("")
        self._features = Features("", self._marked, self._survey)
        self._rows = 0
        self._names: list[str] = []
        self._gauges = np.empty(0, bool)

    def convert(self, batch: Batch) -> Batch:
        first, self._rows = self._rows, self._rows + len(batch.values)
        if batch.names != self._names:
            self._names = batch.names
            self._gauges = np.array(
                [(self._marked(name) or kind_by_name(name)) == GAUGE for name in batch.names], bool
            )
        if (gauges := self._gauges).all():
            return batch
        names = np.array(batch.names)
        others, kept = names[~gauges].tolist(), names[gauges].tolist()
        times = range(first, self._rows) if batch.times is None else batch.times.tolist()
        rows = []
        for time, row in zip(times, batch.values[:, ~gauges].tolist(), strict=True):
            fields = {name: value for name, value in zip(others, row, strict=True) if isfinite(value)}
            rows.append(self._features.values.copy() if self._features.update(fields, time) else {})
        made = list(dict.fromkeys(name for row in rows for name in row if name not in kept))
        values = np.array([[row.get(name, np.nan) for name in made] for row in rows])
        values = np.ascontiguousarray(np.hstack([batch.values[:, gauges], values]))
        return replace(batch, values=values, names=kept + made)

    def notes(self, learned: Container[str]) -> list[str]:
        unused = self._survey.unused[""]
        notes = []
        for name, why in unused.items():
            if name not in learned:
                fate = "" if rate_name(name) in learned else ", so it is left out"
                advice = "" if self._marked(name) else " To learn it as it is, pass --gauge."
                notes.append(f"Column {name!r} is {why}{fate}.{advice}")
        return notes

"""Feed batches to one Detector a stream, and keep count of what they say."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from vigild.cli.replay.summary import StreamSummary
from vigild.cli.tables.table import Batch
from vigild.detection.detector import Detector
from vigild.detection.results import Verdicts
from vigild.errors import UserError

if TYPE_CHECKING:
    from vigild.daemon.web.report import Recorder

MAX_STREAMS = 10_000
# The Detector holds the GIL for a whole call, and the thread that reads ahead needs a turn now and then.
CELLS_A_CALL = 80_000


class Track:
    """One stream's way through a replay."""

    def __init__(self, name: str, detector: Detector, recorder: "Recorder | None") -> None:
        self.name = name
        self.detector = detector
        self.recorder = recorder
        self._samples = 0
        self._known = detector.status().categories
        self._alerts: Counter[str] = Counter()
        self._incident = self._critical = 0
        self._pages = self._critical_pages = 0
        self._first, self._last = np.inf, -np.inf

    def play(self, batch: Batch, teach: bool) -> pl.DataFrame:
        rows = len(batch.values)
        category, score = np.empty(rows, np.int64), np.empty(rows, np.float32)
        label, alert = np.empty(rows, np.int64), {}
        step = CELLS_A_CALL // max(len(batch.names), 10)
        for start in range(0, rows, step):
            part = slice(start, start + step)
            times = None if batch.times is None else batch.times[part]
            labels = batch.labels[part].to_list() if teach and batch.labels is not None else None
            try:
                verdicts = self.detector.observe_many(
                    batch.values[part], times, names=batch.names, labels=labels
                )
            except ValueError as error:
                raise UserError(str(error)) from None
            category[part], score[part], label[part] = (
                verdicts.category_ids,
                verdicts.score,
                verdicts.label_ids,
            )
            alert |= {start + row: verdicts.alert[row] for row, _ in verdicts.alerts}
            if self.recorder:
                numbers = self._samples + np.arange(len(verdicts.score), dtype=np.float64)
                self.recorder.add(numbers if times is None else times, verdicts)
            self._count(verdicts)
        if batch.times is not None:
            self._first, self._last = min(self._first, batch.times.min()), max(self._last, batch.times.max())
        kinds = pl.Series([None, *alert.values()], dtype=pl.String)
        kind_of_row = np.zeros(rows, np.uint32)
        kind_of_row[list(alert)] = np.arange(1, len(kinds))
        return pl.DataFrame(
            {
                "category": category,
                "score": score,
                "alert": kinds.gather(kind_of_row),
                "label": pl.Series(verdicts.label_names, dtype=pl.String).gather(label),
            }
        )

    def _count(self, verdicts: Verdicts) -> None:
        self._samples += len(verdicts.score)
        for _, alert in verdicts.alerts:
            self._alerts[alert.kind] += 1
            if alert.kind == "resolved":
                continue
            if alert.incident != self._incident:
                self._incident, self._pages = alert.incident, self._pages + 1
            if alert.severity == "critical" and alert.incident != self._critical:
                self._critical, self._critical_pages = alert.incident, self._critical_pages + 1

    def summary(self) -> StreamSummary:
        status = self.detector.status()
        days = float(self._last - self._first) / 86400 if self._last > self._first else None
        return StreamSummary(
            stream=self.name,
            samples=self._samples,
            features=list(self.detector.features),
            days=days,
            warmup_lacks=status.lacks if status.warming_up else None,
            categories=status.categories,
            new_categories=status.categories - self._known,
            alerts=dict(self._alerts),
            pages=self._pages,
            critical_pages=self._critical_pages,
            pages_per_day=self._pages / days if days else None,
        )


class Player:
    def __init__(self, name: str, load: Callable[[str], Detector], teach: bool, record: bool) -> None:
        self.tracks: dict[str, Track] = {}
        self._name = name
        self._load = load
        self._teach = teach
        self._record = record

    def play(self, batch: Batch) -> pl.DataFrame:
        """One row of verdicts for each sample, in the batch's order."""
        if batch.streams is None:
            verdicts = self._track(self._name, batch).play(batch, self._teach)
        else:
            groups = (
                batch.streams.to_frame("name").with_row_index("row").group_by("name", maintain_order=True)
            )
            parts, order = [], []
            for name, rows in groups.agg("row").iter_rows():
                parts.append(self._track(name, batch).play(batch.take(rows), self._teach))
                order += rows
            verdicts = pl.concat(parts, rechunk=True)[np.argsort(order)]
        return verdicts.insert_column(0, batch.stamps.alias("timestamp"))

    def views(self) -> list[Any]:
        return [track.recorder.finish(track.detector) for track in self.tracks.values() if track.recorder]

    def _track(self, name: str, batch: Batch) -> Track:
        if name not in self.tracks:
            if len(self.tracks) == MAX_STREAMS:
                raise UserError(f"there are more than {MAX_STREAMS:,} streams: is --stream-column right?")
            recorder = None
            if self._record:
                from vigild.daemon.web.report import Recorder

                recorder = Recorder(name, timed=batch.times is not None)
            self.tracks[name] = Track(name, self._load(name), recorder)
        return self.tracks[name]

"""The Detector: one stream's samples in, verdicts out."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vigild.art.tree import array_of
from vigild.config.signatures import Signature
from vigild.detection import batch, catalogue, snapshot
from vigild.detection.calibration import Calibration
from vigild.detection.diagnosis.diagnoser import Diagnoser
from vigild.detection.engine import Engine
from vigild.detection.features import Features, matches
from vigild.detection.reporter import Reporter
from vigild.detection.results import Alert, Deviation, State, Status, Verdict, Verdicts
from vigild.detection.warmup import Held, progress, warmup_needs

MAX_CATEGORIES = 1024
SIDES = {"up": 1, "down": -1, "both": 0}
Direction = Mapping[str, Literal["up", "down", "both"]]


class Detector:
    """Gives each sample a category and a score, and raises alerts once it has warmed up.

    >>> import random
    >>> noise, detector = random.Random(1), Detector(warmup=300)
    >>> for _ in range(400):
    ...     verdict = detector.observe({"load": noise.gauss(5, 1), "errors": noise.gauss(2, 0.2)})
    >>> verdict = detector.observe({"load": 5, "errors": 40})
    >>> verdict.alert, verdict.features[0].name
    ('new_category', 'errors')
    """

    __slots__ = ("_direction", "_engine", "_features", "_first_id", "_held", "diagnoser")

    def __init__(
        self, warmup: int | timedelta | None = None, *, capacity: int = MAX_CATEGORIES, **settings: Any
    ) -> None:
        """`capacity` bounds the prototypes. The other settings are those of `configure`."""
        if capacity < 1:
            raise ValueError(f"capacity must be at least 1, not {capacity}")
        self.diagnoser = Diagnoser()
        self._engine = Engine(self.diagnoser, Reporter(), Calibration(capacity))
        self._features = Features()
        self._held: Held | None = Held()
        self._first_id = 1
        self.configure(warmup, **settings)

    def configure(
        self,
        warmup: int | timedelta | None = None,
        *,
        sensitivity: float = 1.0,
        direction: Direction | None = None,
        ignore: Sequence[str] = (),
        signatures: Sequence[Signature] | None = None,
    ) -> None:
        """Replace the settings, and keep what was learned. Features are chosen by shell patterns."""
        if not sensitivity > 0:
            raise ValueError(f"sensitivity must be above 0, not {sensitivity}")
        if wrong := set((direction or {}).values()) - SIDES.keys():
            raise ValueError(f'a direction is "up", "down" or "both", not {wrong.pop()!r}')
        self._engine.warm_samples, self._engine.warm_seconds = warmup_needs(warmup)
        self._engine.calibration.sensitivity = sensitivity
        self._direction = direction or {}
        self._features.configure([ignore] if isinstance(ignore, str) else ignore)
        self.diagnoser.signatures = signatures
        self._fit_features()

    def observe(
        self, values: Mapping[str, float | None] | Sequence[float | None], timestamp: batch.Timestamp = None
    ) -> Verdict:
        """Judge a sample and learn from it. Without a timestamp it is one second after the last."""
        if type(values) is not dict:
            if isinstance(values, Mapping):
                values = dict(values)
            else:
                numbers = values.tolist() if isinstance(values, np.ndarray) else values
                values = dict(zip(self._features.column_names(len(numbers)), numbers, strict=True))
        is_plain = type(timestamp) is float and timestamp < batch.LATEST
        if not self._take(values, timestamp if is_plain else batch.seconds(timestamp), None):
            return Verdict(None, 0.0, None)
        return self._engine.verdict()

    def observe_many(
        self,
        array: ArrayLike,
        timestamps: ArrayLike | None = None,
        *,
        names: Sequence[str] | None = None,
        labels: Sequence[str | None] | None = None,
    ) -> Verdicts:
        """As `observe` for each row. `names` are the columns' names, and `labels` teach each row's state."""
        rows = batch.table(array)
        count = len(rows)
        times = batch.all_seconds(timestamps, count)
        if names is None:
            names = self._features.column_names(rows.shape[1]) if count else []
        elif len(set(names)) != rows.shape[1] or len(names) != rows.shape[1]:
            raise ValueError(f"{rows.shape[1]} columns need as many different names, not {list(names)}")
        taught = None if labels is None else [label or None for label in labels]
        if taught is not None and len(taught) != count:
            raise ValueError(f"got {len(taught)} labels for {count} samples")

        categories, scores, label_ids = np.zeros(count, np.int64), np.zeros(count), np.zeros(count, np.int64)
        alerts: list[tuple[int, Alert]] = []
        row, judged = 0, self._engine.judged
        while row < count:
            places, unseen = self._features.places(names)
            # Only a row that brings a new feature needs its names looked at.
            arrivals = np.flatnonzero(np.isfinite(rows[row:, unseen]).any(axis=1))
            stop = row + int(arrivals[0]) if len(arrivals) else count
            columns = np.array(places, np.int32)
            while row < stop and self._held is not None:
                sample = np.where(columns < 0, np.nan, rows[row, columns])
                self._hold(sample, times[row], taught[row] if taught else None)
                row += 1
            alerts += self._engine.run_batch(
                rows, columns, times, taught, row, stop, categories, scores, label_ids
            )
            row = stop
            if row < count:
                values = dict(zip(names, rows[row].tolist(), strict=True))
                if self._take(values, times[row], taught[row] if taught else None):
                    self._engine.write_row(row, categories, scores, label_ids, alerts)
                row += 1
        warmup_rows = max(0, count - (self._engine.judged - judged))
        return batch.verdicts(categories, scores, label_ids, self.diagnoser.names, alerts, warmup_rows)

    def _take(self, values: dict[str, Any], time: float, label: str | None) -> bool:
        """Pass a sample to the engine, or hold it back and return False."""
        if self._features.read(values):
            self._fit_features()
        if self._held is not None:
            self._hold(self._features.sample, time, label)
            return False
        self._engine.step(self._features.sample, time, label)
        return True

    def _hold(self, sample: NDArray[np.float64], time: float, label: str | None) -> None:
        engine, held = self._engine, self._held
        if held is None or engine.frozen or not len(sample) or time < engine.silenced_until:
            return
        engine.clock.advance(time)
        held.add(engine.clock.time, sample, label)
        if held.is_full() or engine.is_due():
            self._held = None
            engine.calibration.prime(engine, held, self._first_id)

    def _fit_features(self) -> None:
        features, engine = self._features, self._engine
        engine.reporter.names = names = tuple(features.names)
        self.diagnoser.set_features(names)
        rules = self._direction.items()
        sides = [next((SIDES[way] for glob, way in rules if matches(name, glob)), 0) for name in names]
        ignored = [features.is_ignored(name) for name in names]
        engine.calibration.configure(engine, sides, ignored, array_of(features.sample))

    def idle(self, seconds: float, time: float) -> tuple[Alert, ...]:
        """Say that no sample has come for this long. Raises `no_data`, stamped `time`, if that is unusual."""
        return self._engine.idle(seconds, time)

    def silence(self, until: float | None) -> None:
        """Neither alert nor learn until samples reach this time. None ends the silence."""
        self._engine.silenced_until = -np.inf if until is None else until

    @property
    def features(self) -> tuple[str, ...]:
        return self._engine.reporter.names

    @property
    def next_ids(self) -> tuple[int, int]:
        """Those of the next category and the next incident."""
        memory = self._engine.memory
        return (
            memory.categories.next_id if memory else self._first_id,
            self._engine.reporter.incidents.next_id,
        )

    def advance_ids(self, category: int, incident: int) -> None:
        """Give out no lower ids than these from now on."""
        self._first_id, self._engine.reporter.incidents.next_id = map(
            max, self.next_ids, (category, incident)
        )
        if self._engine.memory:
            self._engine.memory.categories.next_id = self._first_id

    def status(self) -> Status:
        engine = self._engine
        done, lacks = (
            (1.0, "") if engine.warm else progress(engine.clock, engine.warm_samples, engine.warm_seconds)
        )
        return Status(
            not engine.warm,
            done,
            lacks,
            engine.clock.samples,
            engine.memory.categories.count if engine.memory else 0,
            engine.category or None,
            engine.score,
            self.diagnoser.names[engine.label],
            engine.incident or None,
            engine.silenced_until if engine.silenced_until > engine.clock.time else None,
        )

    def deviations(self) -> tuple[Deviation, ...]:
        """How the latest sample is off, if it was unfamiliar."""
        return self._engine.reporter.deviations(self._engine, least=1) if self._engine.score > 1 else ()

    def states(self) -> list[State]:
        return catalogue.states(self._engine, self.features) if self._engine.memory else []

    def prototypes(self) -> NDArray[np.float64]:
        """A row of scaled feature levels for each of `states()`."""
        return (
            catalogue.scaled_levels(self._engine)
            if self._engine.memory
            else np.zeros((0, len(self.features)))
        )

    def snapshot(self) -> dict[str, bytes]:
        """All that was learned, without the settings, in named parts."""
        return (
            snapshot.save(self._engine, self._features, self._held, self._first_id)
            | self.diagnoser.snapshot()
        )

    @classmethod
    def restore(
        cls,
        parts: Mapping[str, bytes],
        *,
        frozen: bool = False,
        capacity: int = MAX_CATEGORIES,
        **settings: Any,
    ) -> Self:
        """Go on from a snapshot. A `frozen` Detector classifies as a fresh run, and learns nothing."""
        detector = cls(capacity=capacity)
        engine = detector._engine
        detector._features, detector._held, detector._first_id = snapshot.load(engine, parts)
        detector.diagnoser.load(parts)
        detector.configure(**settings)
        if frozen:
            engine.freeze()
        return detector

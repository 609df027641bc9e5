"""The Detector: one stream's samples in, verdicts out."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vigild.config.signatures import Signature
from vigild.detection import batch, catalogue
from vigild.detection.diagnosis.archive import Shelf
from vigild.detection.diagnosis.desk import Desk
from vigild.detection.encode.features import Features
from vigild.detection.encode.rules import Direction, Rules
from vigild.detection.encode.words import field_of
from vigild.detection.pipeline import Pipeline
from vigild.detection.results import Alert, Deviation, State, Status, Verdict, Verdicts
from vigild.detection.stored import current
from vigild.detection.stored.parts import join, split
from vigild.detection.tuning import Tuning
from vigild.detection.warmup import Warmup

MAX_CATEGORIES = 1024
DEFAULT_TUNING = Tuning()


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

    def __init__(
        self,
        warmup: int | timedelta | None = None,
        *,
        capacity: int = MAX_CATEGORIES,
        tuning: Tuning = DEFAULT_TUNING,
        **settings: Any,
    ) -> None:
        """`capacity` bounds the categories. The other settings are those of `configure`."""
        if capacity < 1:
            raise ValueError(f"capacity must be at least 1, not {capacity}")
        self._features = Features()
        self._pipeline = Pipeline(tuning, capacity)
        self.stages, self._judge = self._pipeline.stages, self._pipeline.judge
        self._diagnoser = self._pipeline.diagnoser
        self.diagnoser = Desk(self._diagnoser, self.stages)
        self.configure(warmup, **settings)

    def configure(
        self,
        warmup: int | timedelta | None = None,
        *,
        sensitivity: float = 1.0,
        direction: Direction | None = None,
        least_change: Mapping[str, float | str] | None = None,
        range: Mapping[str, Sequence[float]] | None = None,
        ignore: Sequence[str] = (),
        signatures: Sequence[Signature] | None = None,
    ) -> None:
        """Replace the settings, and keep what was learned. Features are chosen by shell patterns."""
        if not sensitivity > 0:
            raise ValueError(f"sensitivity must be above 0, not {sensitivity}")
        ignore = [ignore] if isinstance(ignore, str) else ignore
        rules = Rules(direction or {}, least_change or {}, range or {}, ignore)
        self._pipeline.warmup, self._sensitivity, self._rules = Warmup(warmup), sensitivity, rules
        self._features.configure(ignore)
        self._diagnoser.use_signatures(signatures)
        self._fit_features()

    def observe(
        self, values: Mapping[str, float | None] | Sequence[float | None], timestamp: batch.Timestamp = None
    ) -> Verdict:
        """Judge a sample and learn from it. Without a timestamp it is one second after the last."""
        verdict = self._pipeline.observe(self._features, values, timestamp)
        if verdict is None:
            self._fit_features()
            verdict = self._pipeline.verdict(self._features, batch.seconds(timestamp))
        return verdict

    def observe_many(
        self,
        array: ArrayLike,
        timestamps: ArrayLike | None = None,
        *,
        names: Sequence[str] | None = None,
        labels: Sequence[str | None] | None = None,
        outlook: bool = False,
    ) -> Verdicts:
        """As `observe` for each row. `names` are the columns' names, and `labels` teach each row's state."""
        rows = batch.table(array)
        count = len(rows)
        times = batch.all_seconds(timestamps, count)
        if names is None:
            names = self._features.column_names(rows.shape[1]) if count else []
        elif len(set(names)) != rows.shape[1] or len(names) != rows.shape[1]:
            raise ValueError(f"{rows.shape[1]} columns need as many different names, not {list(names)}")
        taught = None if labels is None else [label or "" for label in labels]
        if taught is not None and len(taught) != count:
            raise ValueError(f"got {len(taught)} labels for {count} samples")

        results, row = batch.Results(count, outlook), 0
        while row < count:
            if self._features.read(dict(zip(names, rows[row].tolist(), strict=True))):
                self._fit_features()
            results.widen(len(self._features.names))
            columns, unseen = self._features.places(names)
            # Names need looking at again only in a row that may bring a new feature.
            arrivals = np.flatnonzero(np.isfinite(rows[row + 1 :, unseen]).any(axis=1))
            stop = row + 1 + int(arrivals[0]) if len(arrivals) else count
            self._pipeline.run(rows, columns, times, taught, row, stop, results)
            row = stop
        return results.verdicts(self._diagnoser.names)

    def _fit_features(self) -> None:
        known, names = self.features, tuple(self._features.names)
        self.stages.configure(names, self._rules.table(names), self._sensitivity)
        if self._judge.warm:
            # A word that its field has never had is news at once. A field that is new is not.
            sample, fields = self._features.array, {field_of(name) or name for name in known}
            for j, name in enumerate(names[len(known) :], len(known)):
                if field_of(name) in fields and sample[j] == 1:
                    self.stages.assume_still(j)

    def idle(self, seconds: float, time: float) -> tuple[Alert, ...]:
        """Say that no sample has come for this long. Raises `no_data`, stamped `time`, if that is unusual."""
        if self._judge.warm and not self._judge.frozen and time >= self._pipeline.silenced_until:
            self._judge.idle(seconds, time)
        return self._judge.collect()

    def silence(self, until: float | None) -> None:
        """Neither alert nor learn until samples reach this time. None ends the silence."""
        self._pipeline.silenced_until = -np.inf if until is None else until

    @property
    def features(self) -> tuple[str, ...]:
        return self.stages.explainer.names

    @property
    def next_ids(self) -> tuple[int, int]:
        """Those of the next category and the next incident."""
        return self.stages.states.next_id, self._judge.incidents.next_id

    def advance_ids(self, category: int, incident: int) -> None:
        """Give out no lower ids than these from now on."""
        self.stages.states.next_id, self._judge.incidents.next_id = map(
            max, self.next_ids, (category, incident), strict=False
        )

    def progress(self) -> float | None:
        """The share of the warm-up that is done, or None after it. It is much quicker than `status`."""
        return None if self._judge.warm else self._pipeline.warmup.progress(self.stages.clock)

    def status(self) -> Status:
        pipeline, clock, states = self._pipeline, self.stages.clock, self.stages.states
        done = self.progress()
        return Status(
            done is not None,
            1.0 if done is None else done,
            "" if done is None else pipeline.warmup.lacks(clock),
            clock.samples,
            states.count(),
            states.id_of(states.slot) or None,
            pipeline.score(),
            self._diagnoser.name(),
            self._judge.incident or None,
            pipeline.silenced_until if pipeline.silenced_until > clock.time else None,
        )

    def deviations(self) -> tuple[Deviation, ...]:
        """How the latest sample is off, if it was unfamiliar or has symptoms."""
        is_off = self._pipeline.score() > 1 or self._judge.incident
        return self.stages.explainer.deviations(-1) if is_off else ()

    def outlook(self) -> NDArray[np.float64]:
        """Three rows: each feature's latest value, its expected one, and the half-width of its band."""
        rows = np.empty((3, len(self.features)))
        self.stages.explainer.outlook(rows)
        return rows

    def states(self) -> list[State]:
        return catalogue.states(self.stages, self.features, self.diagnoser.label_of)

    def prototypes(self) -> NDArray[np.float64]:
        """A row of scaled feature levels for each of `states()`."""
        return catalogue.scaled_levels(self.stages)

    def snapshot(self) -> dict[str, bytes]:
        """All that was learned, without the settings, in named parts."""
        head = current.Head(self._features.names, self._features.columns, self._pipeline.silenced_until)
        records = [head, *self.stages.save(), *self._judge.save(), *self._diagnoser.save()]
        return split(records) | self._diagnoser.archive.parts()

    def shelve(self, shelf: Shelf) -> None:
        """Say where the latest snapshot is stored, so that clips without a label need not stay in memory.

        `shelf` gives a part of it by its name, for as long as this Detector is in use.
        """
        self._diagnoser.shelve(shelf)

    @classmethod
    def restore(
        cls,
        parts: Mapping[str, bytes],
        *,
        frozen: bool = False,
        capacity: int = MAX_CATEGORIES,
        tuning: Tuning = DEFAULT_TUNING,
        **settings: Any,
    ) -> Self:
        """Go on from a snapshot. A `frozen` Detector classifies as a fresh run, and learns nothing."""
        records, self = join(parts), cls(capacity=capacity, tuning=tuning, **settings)
        head = records[current.Head]
        self._features = Features(head.names, head.columns, self._rules.ignore)
        self._pipeline.silenced_until = head.silenced_until
        self._fit_features()
        self.stages.load(records)
        self._judge.load(records, frozen)
        self._diagnoser.load(records, frozen)
        if frozen:
            self.stages.start_afresh()
        return self

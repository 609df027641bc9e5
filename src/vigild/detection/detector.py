"""The Detector: one stream's samples in, verdicts out."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, Literal, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from vigild.art.tables import array_of
from vigild.config.signatures import Signature
from vigild.detection import batch, catalogue, priming, snapshot
from vigild.detection.clock import Clock
from vigild.detection.diagnosis.diagnoser import Diagnoser
from vigild.detection.engine import Engine
from vigild.detection.features import Features, matches
from vigild.detection.incidents import Incidents
from vigild.detection.memory import Memory
from vigild.detection.reporter import Reporter
from vigild.detection.results import Alert, Deviation, State, Status, Verdict, Verdicts
from vigild.detection.warmup import Held, progress, warmup_needs

MAX_CATEGORIES = 1024
PIECE = 10_000  # values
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

    def __init__(
        self, warmup: int | timedelta | None = None, *, capacity: int = MAX_CATEGORIES, **settings: Any
    ) -> None:
        """`capacity` bounds the prototypes. The other settings are those of `configure`."""
        if capacity < 1:
            raise ValueError(f"capacity must be at least 1, not {capacity}")
        self.diagnoser = Diagnoser()
        self._clock, self._features, self._reporter = Clock(), Features(), Reporter()
        self._capacity, self._first_id, self._frozen = capacity, 1, False
        self._held = Held()
        self._engine: Engine | None = None  # until the held samples have shown their scale
        self._usual = np.zeros((3, 0))  # Each feature's count, level and variance.
        self._looked = 0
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
        self._clock.warm_samples, self._clock.warm_seconds = warmup_needs(warmup)
        self._sensitivity, self._direction = sensitivity, direction or {}
        self._features.configure([ignore] if isinstance(ignore, str) else ignore)
        self.diagnoser.signatures = signatures
        self._fit_features()

    def observe(
        self, values: Mapping[str, float | None] | Sequence[float | None], timestamp: batch.Timestamp = None
    ) -> Verdict:
        """Judge a sample and learn from it. Without a timestamp it is one second after the last."""
        time = batch.seconds(timestamp)
        if self._features.read(values):
            self._fit_features()
        if self._engine is None:
            self._hold(self._features.sample, time, None)
            return Verdict(None, 0.0, None)
        return self._engine.observe(self._features, time)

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
        taught = None if labels is None else [label or None for label in labels]
        if taught is not None and len(taught) != count:
            raise ValueError(f"got {len(taught)} labels for {count} samples")

        results, row, troubled = batch.Results(count), 0, bool(self._reporter.incidents.open)
        while row < count:
            if self._features.read(dict(zip(names, rows[row].tolist(), strict=True))):
                self._fit_features()
            columns, unseen = self._features.places(names)
            # Names need looking at again only in a row that may bring a new feature.
            arrivals = np.flatnonzero(np.isfinite(rows[row + 1 :, unseen]).any(axis=1))
            stop = row + 1 + int(arrivals[0]) if len(arrivals) else count
            # Between pieces, Python can take a signal or give another thread its turn.
            while row < stop:
                end = min(row + PIECE // (len(columns) + 10), stop)
                if self._engine:
                    self._engine.run(rows, columns, times, taught, row, end, results)
                    row = end
                    continue
                for sample in np.where(columns < 0, np.nan, rows[row:end, columns]):
                    self._hold(sample, times[row], taught[row] if taught else None)
                    results.warmup_rows = row = row + 1
                    if self._engine:
                        break
        verdicts = results.verdicts(self.diagnoser.names)
        if outlook:
            columns, _ = self._features.places(names)
            turns = {row: alert.kind != "resolved" for row, alert in verdicts.alerts}
            verdicts.outlook = np.empty((count, 3, len(columns)))
            for row, sample in enumerate(np.where(columns < 0, np.nan, rows[:, columns])):
                troubled = turns.get(row, troubled)
                verdicts.outlook[row] = self._look(sample, troubled or verdicts.score[row] > 1)
        return verdicts

    def outlook(self) -> NDArray[np.float64]:
        """Three rows: the latest values, what was expected of them, and the half-width of the band."""
        seen, self._looked = self._looked == self._clock.samples, self._clock.samples
        troubled = bool(self._engine and (self._engine.judge.incident or self._engine.judge.strange))
        return self._look(array_of(self._features.sample), seen or troubled)

    def _look(self, sample: NDArray[np.float64], hold: bool) -> NDArray[np.float64]:
        if more := len(sample) - self._usual.shape[1]:
            self._usual = np.pad(self._usual, ((0, 0), (0, more)))
        count, level, variance = self._usual
        outlook = np.array([sample, level, 3 * np.sqrt(variance)])
        outlook[1:, count == 0] = np.nan
        if not hold:
            present = np.abs(sample) < 1e30
            count += present
            gap, rate = np.where(present, sample - level, 0), 1 / count.clip(1, 100)
            level += rate * gap
            variance += rate * ((1 - rate) * gap**2 - variance)
        return outlook

    def _hold(self, sample: NDArray[np.float64], time: float, label: str | None) -> None:
        if self._frozen or not len(sample) or time < self._clock.silenced_until:
            return
        self._clock.advance(time)
        self._held.add(self._clock.time, sample, label)
        if self._held.is_full() or self._clock.has_warmed_up():
            held, self._held = self._held, Held()
            rows, medians = priming.tame(held.table()[:, 1:])
            engine = self._start(medians)
            self._fit_features()
            priming.prime(engine, rows, held.table()[:, 0])
            labels = [held.labels.get(row) for row in range(len(rows))] if held.labels else None
            self.diagnoser.calibrate(np.where(np.isnan(rows), medians, rows), labels)
            self.diagnoser.highest_category = self.next_ids[0] - 1

    def _start(self, origins: NDArray[np.float64]) -> Engine:
        memory = Memory(len(origins), self._capacity, self._first_id)
        self._engine = Engine(origins, memory, self._clock, self.diagnoser, self._reporter)
        return self._engine

    def _fit_features(self) -> None:
        self._reporter.names = names = tuple(self._features.names)
        self.diagnoser.set_features(names)
        if engine := self._engine:
            if len(late := array_of(self._features.sample)[len(engine.encoder.values) :]):
                engine.widen(late)
            rules = self._direction.items()
            sides = [next((SIDES[way] for glob, way in rules if matches(name, glob)), 0) for name in names]
            engine.configure(self._sensitivity, sides, [self._features.is_ignored(name) for name in names])

    def idle(self, seconds: float, time: float) -> tuple[Alert, ...]:
        """Say that no sample has come for this long. Raises `no_data`, stamped `time`, if that is unusual."""
        engine, clock = self._engine, self._clock
        watching = engine and engine.warm and not engine.frozen and time >= clock.silenced_until
        if engine and watching and clock.is_overdue(seconds):
            return engine.judge.idle(seconds, time)
        return ()

    def silence(self, until: float | None) -> None:
        """Neither alert nor learn until samples reach this time. None ends the silence."""
        self._clock.silenced_until = -np.inf if until is None else until

    @property
    def features(self) -> tuple[str, ...]:
        return self._reporter.names

    @property
    def next_ids(self) -> tuple[int, int]:
        """Those of the next category and the next incident."""
        category = self._engine.memory.categories.next_id if self._engine else self._first_id
        return category, self._reporter.incidents.next_id

    def advance_ids(self, category: int, incident: int) -> None:
        """Give out no lower ids than these from now on."""
        self._first_id, self._reporter.incidents.next_id = map(max, self.next_ids, (category, incident))
        if self._engine:
            self._engine.memory.categories.next_id = self._first_id

    def status(self) -> Status:
        engine, clock = self._engine, self._clock
        warm = engine is not None and engine.warm
        done, lacks = (1.0, "") if warm else progress(clock)
        until = clock.silenced_until if clock.silenced_until > clock.time else None
        if engine is None:
            return Status(True, done, lacks, clock.samples, 0, None, 0.0, None, None, until)
        judge = engine.judge
        return Status(
            not warm,
            done,
            lacks,
            clock.samples,
            engine.memory.categories.count,
            engine.category or None,
            judge.score,
            self.diagnoser.names[judge.label],
            judge.incident or None,
            until,
        )

    def deviations(self) -> tuple[Deviation, ...]:
        """How the latest sample is off, if it was unfamiliar."""
        return self._engine.judge.deviations() if self._engine and self._engine.judge.strange else ()

    def states(self) -> list[State]:
        return catalogue.states(self._engine, self.features) if self._engine else []

    def prototypes(self) -> NDArray[np.float64]:
        """A row of scaled feature levels for each of `states()`."""
        return catalogue.scaled_levels(self._engine) if self._engine else np.zeros((0, len(self.features)))

    def _holders(self) -> dict[str, Any]:
        return {"clock": self._clock} | snapshot.holders_of(self._engine)

    def snapshot(self) -> dict[str, bytes]:
        """All that was learned, without the settings, in named parts."""
        return self.diagnoser.snapshot() | snapshot.save(
            self._holders(),
            self._held,
            names=self._features.names,
            columns=self._features.columns,
            first_id=self._first_id,
            incidents=self._reporter.incidents,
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
        saved, self = snapshot.read(parts), cls(capacity=capacity)
        self._features, self._first_id = Features(saved["names"], saved["columns"]), saved["first_id"]
        self._reporter.incidents = msgspec.convert(saved["incidents"], Incidents)
        self._held = msgspec.msgpack.decode(saved["bulk"]["held"], type=Held)
        if "engine" in saved["fields"]:
            self._start(np.zeros(len(saved["names"])))
        snapshot.fill(self._holders(), saved)
        self.diagnoser.load(parts)
        # The label that the stream was showing may have been removed since its last sample.
        if self._engine and self._engine.judge.label >= len(self.diagnoser.names):
            self._engine.judge.label = 0
        self.configure(**settings)
        if frozen:
            self._freeze()
        return self

    def _freeze(self) -> None:
        self._frozen = True
        self._clock.reset()
        self._reporter.incidents.close()
        if engine := self._engine:
            engine.frozen, engine.judge.incident, engine.judge.named = True, 0, 0
            engine.judge.mean = 0.0
            engine.restart()

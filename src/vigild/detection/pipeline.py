"""Run samples through the stages, and call the diagnoser and the judge when there is anything to say."""

from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from vigild.detection.batch import LATEST, Results, Timestamp, let_others_run, seconds
from vigild.detection.diagnosis.diagnoser import Diagnoser
from vigild.detection.encode.features import Features
from vigild.detection.judge import Judge
from vigild.detection.results import Verdict, leading
from vigild.detection.stages import Stages
from vigild.detection.tuning import Tuning
from vigild.detection.warmup import Warmup

if cython.compiled:
    from cython.cimports.vigild.art.lanes import prefetch

PIECE = 10_000  # values


class Pipeline:
    def __init__(self, tuned: Tuning, capacity: int) -> None:
        self.stages, self.warmup = Stages(tuned, capacity), Warmup(None)
        self.diagnoser = Diagnoser(self.stages)
        self.judge = Judge(tuned, self.stages, self.diagnoser)
        self.silenced_until = -np.inf
        self.category = self.label = 0

    def step(self, time: float, taught: str | None) -> None:
        """Take the sample that the readings have been given."""
        stages, judge, diagnoser = self.stages, self.judge, self.diagnoser
        silenced = (time if time == time else stages.clock.time + 1) < self.silenced_until
        if not stages.readings.table.size or (not judge.warm and (silenced or judge.frozen)):
            return
        learning = not (silenced or judge.frozen)
        lesson = diagnoser.lesson(taught) if learning and taught is not None else 0
        ordinary = not diagnoser.is_fault_label(lesson)

        stages.perceive(time, learning and ordinary, judge.warm)
        spells = (
            stages.follow_symptoms(learning and ordinary, judge.warm)
            if stages.symptoms.active and not silenced
            else None
        )
        self.label = diagnoser.step(lesson)
        if not silenced:
            if stages.clock.pause or judge.silent or judge.tolerated:
                judge.end_silence()
            upset = (
                spells is not None
                or stages.news > 1
                or judge.incident
                or self.label
                or not stages.states.slot
            )
            if upset or stages.watchers_called or stages.hour_ended:
                judge.consider(spells, lesson != 0)
        self.category = stages.states.id_of(stages.states.slot)
        if learning:
            diagnoser.record(self.category, judge.incident, taught is not None)
            stages.learn(ordinary, judge.warm)
            if not judge.warm and self.warmup.is_over(stages.clock):
                judge.end_warmup()

    def run(
        self,
        rows: NDArray[np.float64],
        columns: NDArray[np.int32],
        times: NDArray[np.float64],
        taught: list[str] | None,
        start: int,
        stop: int,
        results: Results,
    ) -> None:
        """Step through rows, taking feature j from `columns[j]`, or as missing where that is -1."""
        categories, scores, labels = results.categories, results.scores, results.labels
        outlook: Any = results.outlook
        piece, left = PIECE // (len(columns) + 10), 0
        in_order = list(columns) == list(range(len(columns)))
        for row in range(start, stop):
            if not left:
                let_others_run()
            left = (left or piece) - 1
            if cython.compiled:  # A pointer is far cheaper to pass than a view.
                self.stages.readings.give(cython.address(rows[row, 0]), cython.address(columns[0]), in_order)
                prefetch(cython.address(times[row + 16]))  # It is only a hint, and may lie past the end.
                for column in range(0, rows.shape[1], 8):
                    prefetch(cython.address(rows[row + 2, column]))
            else:
                self.stages.readings.give(rows[row], columns, in_order)
            if not self.judge.warm:
                results.warmup_rows = row + 1
            self.step(times[row], None if taught is None else taught[row])
            categories[row], scores[row], labels[row] = self.category, self.score(), self.label
            if outlook is not None:
                self.stages.explainer.outlook(outlook[row])
            if self.judge.alerts:
                results.alerts += [(row, alert) for alert in self.judge.collect()]

    def observe(self, features: Features, values: Any, timestamp: Timestamp) -> Verdict | None:
        """None if the values bring new features, for which the stages need room first."""
        plain = type(timestamp) is float and abs(cython.cast(cython.double, timestamp)) < LATEST
        time = cython.cast(cython.double, timestamp) if plain else seconds(timestamp)
        return None if features.read(values) else self.verdict(features, time)

    def verdict(self, features: Features, time: float) -> Verdict:
        self.stages.readings.give(features.sample, cython.NULL, True)
        self.step(time, None)
        verdict = Verdict(self.category or None, self.score(), self.diagnoser.names[self.label])
        if self.judge.alerts:
            verdict.alerts = self.judge.collect()
            alert = leading(verdict.alerts)
            verdict.alert, verdict.features, verdict.diagnosis = alert.kind, alert.features, alert.diagnosis
        elif self.score() > 1 or self.label:
            verdict.features = self.stages.explainer.deviations(-1)
            verdict.diagnosis = self.diagnoser.diagnose(verdict.features)
        return verdict

    def score(self) -> float:
        """Nothing is unfamiliar during the warm-up."""
        return self.stages.surprises.score if self.judge.warm else min(self.stages.surprises.score, 1.0)

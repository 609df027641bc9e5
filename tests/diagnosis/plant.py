"""A small stream whose faults the tests can stage."""

import numpy as np

from vigild import Detector

NAMES = ["traffic", "packets", "retransmits", "cpu", "memory", "drops"]
LOSS = {"retransmits": 40, "drops": 10}
BACKUP = {"traffic": 3000, "packets": 300}
LEAK = {"memory": 30}
START = 1_767_225_600.0


class Plant:
    def __init__(self, seed=0, scale=1.0, **settings):
        self.random, self.scale, self.time = np.random.default_rng(seed), scale, START
        self.detector = Detector(warmup=300, **{"signatures": (), **settings})
        self.play(count=600)

    @property
    def diagnoser(self):
        return self.detector.diagnoser

    def rows(self, state=None, count=30, strength=1.0):
        noise = self.random.standard_normal((count, 5))
        rows = np.zeros((count, len(NAMES)))
        rows[:, :5] = [1000, 100, 5, 30, 50] + noise * [50, 1, 1, 2, 0.5]
        rows[:, 1] += noise[:, 0] * 5
        for name, shift in (state or {}).items():
            rows[:, NAMES.index(name)] += strength * shift * self.random.uniform(0.9, 1.1, count)
        return rows * self.scale

    def feed(self, rows, label=None):
        times = self.time + np.arange(len(rows))
        self.time += len(rows)
        return self.detector.observe_many(rows, times, names=NAMES, labels=label and [label] * len(rows))

    def play(self, state=None, count=30, strength=1.0, label=None):
        return self.feed(self.rows(state, count, strength), label)

    def incident(self, state, strength=1.0, count=30):
        """Play a state and a quiet spell after it. Returns the state's verdicts."""
        verdicts = self.play(state, count, strength)
        self.after = self.play(count=200)
        return verdicts

    def teach(self, name, state, kind="fault", by="incident", **options):
        """Play a state, and label it by its first alert."""
        alert = alerts(self.incident(state))[0]
        self.diagnoser.label(name, kind, **{by: getattr(alert, by)}, **options)
        return alert

    def restart(self):
        self.detector = Detector.restore(self.detector.snapshot(), signatures=())


def alerts(verdicts, kind=None):
    return [alert for _, alert in verdicts.alerts if kind in (None, alert.kind)]


def names(verdicts, skip=3):
    return set(verdicts.label[skip:])

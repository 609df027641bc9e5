"""A first Detector: range scaling and a flat prototype search, in numpy."""

import time as clock
from collections.abc import Mapping
from datetime import datetime, timedelta
from fnmatch import fnmatchcase

import numpy as np

from vigild.detection.packing import pack, unpack
from vigild.detection.results import Alert, Deviation, State, Status, Verdict, Verdicts

MAX_CATEGORIES = 1024


class Detector:
    def __init__(self, warmup=None, **settings):
        self.configure(warmup=warmup, **settings)
        self.diagnoser = None
        self._frozen = False
        self._latest = (None, 0.0, ())
        self._s = dict(
            names=[], last=np.zeros(0), low=np.zeros(0), high=np.zeros(0), z=np.zeros((0, 0)), states=[],
            samples=0, start=None, time=0.0, warm=False, category=1, incident=1, open=0, quiet=0,
            silence=None, silent=False, spacing=1.0,
        )  # fmt: skip

    def configure(self, warmup=None, sensitivity=1.0, direction=None, ignore=(), signatures=None):
        self._warmup, self._sensitivity, self._ignore = warmup, sensitivity, ignore

    features = property(lambda self: tuple(self._s["names"]))
    next_ids = property(lambda self: (self._s["category"], self._s["incident"]))

    def advance_ids(self, category, incident):
        self._s.update(category=max(category, self._s["category"]), incident=max(incident, self._s["incident"]))

    def silence(self, until):
        self._s["silence"] = until

    def _progress(self):
        s, warmup = self._s, self._warmup
        elapsed = s["time"] - (s["start"] or s["time"])
        if isinstance(warmup, timedelta):
            return elapsed / warmup.total_seconds()
        return s["samples"] / warmup if warmup else min(elapsed / 600, s["samples"] / 300)

    def _alert(self, kind, time, category=None, features=(), score=0.0):
        s = self._s
        if not s["open"]:
            s["open"], s["incident"] = s["incident"], s["incident"] + 1
        summary = kind + "".join(f", {f.name} is {f.value:.4g}" for f in features[:1])
        severity = "info" if kind == "resolved" else "warning"
        alert = Alert(kind, s["open"], time, category, severity, None, summary, features, score)
        if kind == "resolved":
            s["open"] = 0
        return (alert,)

    def idle(self, seconds, time):
        s = self._s
        if s["silent"] or not s["warm"] or seconds < max(10, 10 * s["spacing"]):
            return ()
        s["silent"] = True
        return self._alert("no_data", time)

    def observe(self, values, timestamp=None):
        s = self._s
        if not isinstance(values, Mapping):
            values = {f"x{i}": value for i, value in enumerate(values)}
        now = timestamp.timestamp() if isinstance(timestamp, datetime) else timestamp or clock.time()
        x = s["last"]
        for name, value in values.items():
            if value is None or not np.isfinite(value) or any(fnmatchcase(name, p) for p in self._ignore):
                continue
            if name not in s["names"]:
                s["names"].append(name)
                for key in ("last", "low", "high"):
                    s[key] = np.append(s[key], value)
                s["z"] = np.column_stack([s["z"], np.full(len(s["z"]), value)])
                x = s["last"]
            x[s["names"].index(name)] = value
        if s["samples"]:
            s["spacing"] += 0.1 * (now - s["time"] - s["spacing"])
        s.update(samples=s["samples"] + 1, time=now, start=s["start"] or now, silent=False)
        if not s["warm"]:
            s.update(low=np.minimum(s["low"], x), high=np.maximum(s["high"], x), warm=self._progress() >= 1)
            s["z"] = ((s["low"] + s["high"]) / 2)[None]
            if s["warm"]:
                s["states"], s["category"] = [[s["category"], now, now, 1]], s["category"] + 1
            return Verdict(None, 0.0, None)
        scale = (s["high"] - s["low"] + 0.05 * np.abs(s["high"]) + 1e-3) * 1.5 / self._sensitivity
        gaps = np.abs(s["z"] - x) / scale
        best, score = int(gaps.max(1).argmin()), float(gaps[0].max())
        worst = [i for i in np.argsort(-gaps[0])[:5] if gaps[0, i] > 1]
        features = tuple(Deviation(s["names"][i], float(x[i]), float(s["z"][0, i]), float(gaps[0, i])) for i in worst)
        alerts, category = (), s["states"][best][0]
        learning = not self._frozen and now >= (s["silence"] or 0)
        if gaps[best].max() > max(1, score / 2):
            category = None
            if learning and len(s["z"]) < MAX_CATEGORIES:
                category, s["z"] = s["category"], np.vstack([s["z"], x])
                s["states"].append([category, now, now, 1])
                s["category"] += 1
                alerts = self._alert("new_category", now, category, features, score)
        elif learning:
            s["states"][best][2:] = now, s["states"][best][3] + 1
        s["quiet"] = 0 if alerts or score > 1 else s["quiet"] + 1
        if s["open"] and s["quiet"] > 20:
            alerts = self._alert("resolved", now, category)
        self._latest = (category, score, features)
        return Verdict(category, score, None, alerts[0].kind if alerts else None, alerts, features)

    def observe_many(self, array, timestamps=None, *, names=None, labels=None):
        times = np.arange(len(array)) + self._s["time"] + 1 if timestamps is None else np.asarray(timestamps)
        if times.dtype.kind == "M":
            times = times.astype("datetime64[us]").astype(float) / 1e6
        rows = (dict(zip(names, row, strict=True)) for row in array) if names else array
        all_ = [self.observe(row, float(time)) for row, time in zip(rows, times, strict=True)]
        category, label, alert = (np.array([getattr(v, k) for v in all_], object) for k in ("category", "label", "alert"))
        alerts = [(i, a) for i, v in enumerate(all_) for a in v.alerts]
        ids = np.array([v.category or 0 for v in all_], np.int64)
        return Verdicts(category, np.array([v.score for v in all_]), label, alert, alerts, ids, ids * 0, [None])

    def deviations(self):
        return self._latest[2]

    def status(self):
        s, (category, score, _) = self._s, self._latest
        progress, lacks = (1.0, "") if s["warm"] else (self._progress(), "more samples")
        return Status(not s["warm"], progress, lacks, s["samples"], len(s["states"]), category, score, None, s["open"] or None, s["silence"])

    def states(self):
        s = self._s
        return [
            State(id_, 1, 0, None, id_ == s["states"][0][0], first, last, 1, count, dict(zip(s["names"], z.tolist(), strict=True)))
            for (id_, first, last, count), z in zip(s["states"], s["z"], strict=False)
        ]

    def prototypes(self):
        s = self._s
        return np.arcsinh((s["z"] - s["low"]) / (s["high"] - s["low"] + 1e-3))[: len(s["states"])]

    def snapshot(self):
        return {"detector": pack(self._s)}

    @classmethod
    def restore(cls, parts, *, frozen=False, **settings):
        detector = cls(**settings)
        detector._s, detector._frozen = unpack(parts["detector"]), frozen
        return detector

"""Remember the symptoms of the last three weeks, and say which have become routine.

A symptom is routine at an hour at which it has come on the last three days, on five of the last seven, or on
two like weekdays and seldom otherwise. It is routine at any hour once its state is frequent. One visit,
however long, makes nothing routine.
"""

from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.detection.stored import current
from vigild.detection.symptoms import Spell
from vigild.detection.tables import SPELL
from vigild.detection.tuning import DAY, HOUR, Tuning

SILENCE = -1  # stands for a feature in a spell without data, whose size is its length
MEMORY = 22 * DAY
MOST_SPELLS = 600
APART = 2 * HOUR  # returns that are closer are one visit
FLAPPING = 0.5 * HOUR  # for which a state must have kept returning
LONGEST_FLAP = 4 * HOUR


class Excuse(msgspec.Struct):
    """Why a symptom is routine. It holds up to a size and a time. `incident` is for a notice, or 0."""

    reason: str
    limit: float
    until: float
    category: int
    incident: int


class Habits:
    __slots__ = ("_spells", "_tuned")

    def __init__(self, tuned: Tuning) -> None:
        self._tuned = tuned
        self._spells: NDArray[Any] = np.zeros(0, SPELL)

    def note(self, spell: Spell, incident: int, faulty: bool) -> None:
        row = spell.began, spell.ended - spell.began, spell.peak, incident, spell.feature, spell.category
        spells = self._spells[abs(spell.ended - self._spells["began"]) < MEMORY]
        if len(spells) >= MOST_SPELLS:  # A feature that is often off must not crowd out a weekly job.
            features = spells["feature"] - SILENCE
            spells = np.delete(spells, np.argmax(features == np.bincount(features).argmax()))
        self._spells = np.concatenate([spells, np.array([(*row, spell.excused, False)], SPELL)], dtype=SPELL)
        if spell.category and not faulty:
            own = (self._spells["category"] == spell.category) & (
                self._spells["incident"] | self._spells["excused"] > 0
            )
            self._spells["frequent"][own] = self._is_frequent(self._spells[own], spell.ended)

    def _is_frequent(self, spells: NDArray[Any], now: float) -> bool:
        visits, last, busy, end = 0, -np.inf, 0.0, now - 3 * DAY
        for began, length in sorted(spells[["began", "length"]].tolist()):
            if began - last > APART and now - began < 14 * DAY:
                visits, last = visits + 1, began
            busy, end = busy + max(min(began + length - end, length), 0), max(end, began + length)
        return visits >= self._tuned.routine_visits or (
            visits > 4 and busy > self._tuned.routine_share * 3 * DAY
        )

    def _like(self, feature: int, size: float, growth: float) -> NDArray[Any]:
        """The spells of a feature that went the same way, and nearly as far or further."""
        spells = self._spells
        like: NDArray[Any] = spells[
            (spells["feature"] == feature) & (spells["peak"] * size * growth >= size * size)
        ]
        return like

    def _days_ago(self, spells: NDArray[Any], time: float) -> NDArray[np.int64]:
        """For each spell that began at this time of day, how long ago. For the others, -1."""
        days = (time - spells["began"]) / DAY
        punctual = abs(days - days.round()) * DAY <= self._tuned.punctuality
        return np.where(punctual, days.round(), -1).astype(np.int64)

    def excuse(self, feature: int, size: float, time: float, accompanied: bool = False) -> Excuse | None:
        """One that is `accompanied` by routine symptoms need only have come at this hour before."""
        growth = self._tuned.growth if feature != SILENCE else 1.25
        like = self._like(feature, size, growth)
        if not len(like):
            return None
        ago = self._days_ago(like, time)
        days, needed = set(ago[ago > 0].tolist()), self._tuned.routine_days
        # Among many spells a few would be punctual by chance, so those must be a good share of their size's.
        rivals = np.count_nonzero(
            growth * abs(like["peak"]) >= abs(like["peak"][ago > 0]).min(initial=np.inf)
        )
        known = (accompanied and days) or like["excused"][(ago > 0) & (ago < 7)].any()
        if known or days >= {*range(1, needed + 1)} or len(days & {*range(1, 8)}) >= 5:
            reason, like = "it comes daily at this hour", like[ago > 0]
        elif len(days & {7, 14, 21}) >= max(2, rivals / 2):
            reason, like = "it comes weekly at this hour", like[ago > 0]
        elif like["frequent"].any():
            reason, like = "it is frequent", like[like["frequent"] != 0]
        else:
            return None
        until = time + self._tuned.overstay * like["length"].max() + self._tuned.punctuality
        category = int(like["category"][-1])
        told = like["excused"].any() or (
            category and self._spells["excused"][self._spells["category"] == category].any()
        )
        incident = 0 if told else int(like["incident"].max())
        return Excuse(reason, growth * abs(like["peak"]).max(), until, category, incident)

    def flapping(self, feature: int, size: float, time: float, brief: float) -> float:
        """The longest recent pause of a symptom that keeps returning, or has after a `brief` one. Else 0."""
        like = self._like(feature, size, self._tuned.growth)
        pauses: list[float] = []
        start = time
        for began, length in like[["began", "length"]].tolist()[:-9:-1]:
            if not 0 <= start - began - length < LONGEST_FLAP:
                break
            pauses.append(start - began - length)
            start = began
        keeps_returning = len(pauses) > 1 and time - start > FLAPPING
        return max(pauses) if keeps_returning or (pauses and pauses[0] < brief) else 0.0

    def missed(self, time: float) -> list[tuple[int, float]]:
        """At the end of an hour: the features and sizes of a job that should have begun by now."""
        spells, due = self._spells, time - self._tuned.punctuality - HOUR / 4
        last_week = spells[abs(spells["began"] + 7 * DAY - due + HOUR / 2) <= HOUR / 2]
        found = []
        for began, peak, feature in last_week[["began", "peak", "feature"]].tolist():
            like = self._like(feature, peak, 2 * self._tuned.growth)
            ago = self._days_ago(like, began + 7 * DAY)
            days = set(ago.tolist())
            if (abs(spells["began"] - began - 7 * DAY) < 3 * HOUR).any():
                return []
            if feature != SILENCE and (len(days & {*range(1, 15)}) >= 10 or days >= {7, 14, 21}):
                found.append((feature, float(np.quantile(like["peak"][ago > 0] / peak, 0.75)) * peak))
        return found

    def __len__(self) -> int:
        return len(self._spells)

    def save(self) -> current.Habits:
        return current.Habits(self._spells)

    def load(self, saved: current.Habits) -> None:
        self._spells = saved.spells

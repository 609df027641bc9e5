"""Remember the symptoms of the last three weeks, and say which have become routine.

A symptom is routine at an hour at which it has come on the last three days, on five of the last seven, or on
two like weekdays and seldom otherwise. It is routine at any hour once its state is frequent. One visit,
however long, makes nothing routine.
"""

from typing import Any

import cython
import msgspec
import numpy as np
from cython.cimports.libc.math import floor
from numpy.typing import NDArray

from vigild.art.tables import extended, start_of
from vigild.detection.stored import current
from vigild.detection.symptoms import Spell
from vigild.detection.tables import ENDLESS, SILENCE, SPELL
from vigild.detection.tuning import DAY, HOUR, Tuning

MEMORY = 22 * DAY
MOST_SPELLS = 600
APART = 2 * HOUR  # returns that are closer are one visit
BRIEF = 600.0  # seconds
FLAPPING = 0.5 * HOUR  # for which a state must have kept returning
LONGEST_FLAP = 4 * HOUR
LONGEST_OVERRUN = 1.5 * HOUR  # of a punctual habit; a night must not last until noon
FREQUENT = "it is frequent"
# A set of days is a number, with bit n for n days ago.
LAST_WEEK, LAST_FORTNIGHT, LIKE_WEEKDAYS = (2 << 7) - 2, (2 << 14) - 2, 1 << 7 | 1 << 14 | 1 << 21


class Excuse(msgspec.Struct):
    """Why a symptom is routine. It holds up to a size and a time. `incident` is for a notice, or 0."""

    reason: str
    limit: float
    until: float
    category: int
    incident: int


class Habits:
    """The first `count` of `spells` are in use, in the order in which they began."""

    def __init__(self, tuned: Tuning) -> None:
        self.punctuality, self.growth, self.overstay = tuned.punctuality, tuned.growth, tuned.overstay
        self.routine_days, self.routine_visits = tuned.routine_days, tuned.routine_visits
        self.routine_share = tuned.routine_share
        self.keep(np.zeros(0, SPELL))
        self.count = 0

    def keep(self, spells: NDArray[Any]) -> None:
        self.array = spells
        self.spells: Any = cython.cast("SpellRows", start_of(spells, SPELL))

    def note(self, spell: Spell, incident: int, faulty: bool) -> None:
        self.make_room(spell.ended)
        place, category, began = self.count, spell.category, spell.began
        while place and self.spells[place - 1].began > began:
            self.spells[place] = self.spells[place - 1]
            place -= 1
        self.spells[place].began, self.spells[place].length = began, spell.ended - began
        self.spells[place].peak, self.spells[place].feature = spell.peak, spell.feature
        self.spells[place].incident, self.spells[place].category = incident, category
        self.spells[place].excused, self.spells[place].frequent = spell.excused, False
        self.count += 1
        if category and not faulty:
            frequent = self.is_frequent(category, spell.ended)
            for i in range(self.count):
                if self.is_visit(i, category):
                    self.spells[i].frequent = frequent

    def make_room(self, now: float) -> None:
        crowding, kept = -1, 0
        if self.count >= MOST_SPELLS:  # A feature that is often off must not crowd out a weekly job.
            features = self.array["feature"][: self.count] - SILENCE
            crowding = int(np.argmax(features == np.bincount(features).argmax()))
        for i in range(self.count):
            if abs(now - self.spells[i].began) < MEMORY and i != crowding:
                self.spells[kept] = self.spells[i]
                kept += 1
        self.count = kept
        if kept == len(self.array):
            self.keep(extended(self.array, kept + kept // 2 + 4))

    def is_visit(self, i: int, category: int) -> bool:
        return bool(
            self.spells[i].category == category and (self.spells[i].incident or self.spells[i].excused)
        )

    def is_frequent(self, category: int, now: float) -> bool:
        visits, last, busy, end = 0, -ENDLESS, 0.0, now - 3 * DAY
        for i in range(self.count):
            if self.is_visit(i, category):
                began, length = self.spells[i].began, self.spells[i].length
                if began - last > APART and now - began < 14 * DAY:
                    visits, last = visits + 1, began
                busy, end = busy + max(min(began + length - end, length), 0), max(end, began + length)
        return visits >= self.routine_visits or (visits > 4 and busy > self.routine_share * 3 * DAY)

    def is_like(self, i: int, feature: int, size: float, growth: float) -> bool:
        """Whether a spell is of this feature, and went the same way and nearly as far or further."""
        return bool(self.spells[i].feature == feature and self.spells[i].peak * size * growth >= size * size)

    def days_ago(self, i: int, time: float) -> int:
        """How long ago a spell began, if that was at this time of day, or else 0."""
        days = (time - self.spells[i].began) / DAY
        whole = floor(days + 0.5)
        return int(whole) if abs(days - whole) * DAY <= self.punctuality and 0 < whole < 30 else 0

    def excuse(
        self, feature: int, size: float, time: float, accompanied: bool, age: float, has_jobs: bool
    ) -> Excuse | None:
        """One that is `accompanied` by routine symptoms need only have come at this hour before.

        In a young stream, it need only have come on every day so far. In one that `has_jobs`, one will do.
        """
        growth = self.growth if feature != SILENCE else 1.25
        days, weakest, known, frequent = 0, ENDLESS, False, False
        for i in range(self.count):
            if self.is_like(i, feature, size, growth):
                frequent |= self.spells[i].frequent != 0
                if ago := self.days_ago(i, time):
                    days, weakest = days | 1 << ago, min(weakest, abs(self.spells[i].peak))
                    known |= accompanied or (self.spells[i].excused != 0 and ago < 7)
        needed = int(min(self.routine_days, max(age / DAY, 1.0 if has_jobs else 2.0), 30.0))
        daily = (2 << needed) - 2
        if known or days & daily == daily or count_of(days & LAST_WEEK) >= 5:
            return self.excuse_by("it comes daily at this hour", feature, size, time, growth)
        # Among many spells a few would be punctual by chance, so those must be a good share of their size's.
        rivals = 0
        for i in range(self.count if days & LIKE_WEEKDAYS else 0):
            if self.is_like(i, feature, size, growth) and growth * abs(self.spells[i].peak) >= weakest:
                rivals += 1
        if 2 * count_of(days & LIKE_WEEKDAYS) >= max(4, rivals):
            return self.excuse_by("it comes weekly at this hour", feature, size, time, growth)
        return self.excuse_by(FREQUENT, feature, size, time, growth) if frequent else None

    def excuse_by(self, reason: str, feature: int, size: float, time: float, growth: float) -> Excuse:
        longest, largest, category, incident, told, punctual = 0.0, 0.0, 0, 0, False, reason != FREQUENT
        for i in range(self.count):
            fits = self.is_like(i, feature, size, growth)
            if fits and (self.days_ago(i, time) if punctual else self.spells[i].frequent):
                longest, largest = max(longest, self.spells[i].length), max(largest, abs(self.spells[i].peak))
                category, incident = self.spells[i].category, max(incident, self.spells[i].incident)
                told |= self.spells[i].excused != 0
        for i in range(self.count if category else 0):
            told |= self.spells[i].category == category and self.spells[i].excused != 0
        allowed = min(self.overstay * longest, longest + LONGEST_OVERRUN if punctual else ENDLESS)
        until = time + allowed + self.punctuality
        return Excuse(reason, growth * largest, until, category, 0 if told else incident)

    def has_blips(self, time: float) -> bool:
        """Whether a brief symptom has come on an earlier visit, or been told an hour ago."""
        for i in range(self.count):
            apart = HOUR if self.spells[i].incident else APART
            if self.spells[i].length < BRIEF and time - self.spells[i].began > apart:
                return True
        return False

    def flapping(self, feature: int, size: float, time: float, brief: float) -> float:
        """The longest recent pause of a symptom that keeps returning, or has after a `brief` one. Else 0."""
        start, pauses, latest, longest = time, 0, 0.0, 0.0
        for i in range(self.count - 1, -1, -1):
            if self.is_like(i, feature, size, self.growth):
                pause = start - self.spells[i].began - self.spells[i].length
                if pauses == 8 or not 0 <= pause < LONGEST_FLAP:
                    break
                latest, longest = latest if pauses else pause, max(longest, pause)
                start, pauses = self.spells[i].began, pauses + 1
        keeps_returning = pauses > 1 and time - start > FLAPPING
        return longest if keeps_returning or latest < brief else 0.0

    def missed(self, time: float) -> list[tuple[int, float]]:
        """At the end of an hour: the features and sizes of a job that should have begun by now."""
        found, middle = [], time - self.punctuality - 0.75 * HOUR
        for job in range(self.count):
            due, peak, feature = (
                self.spells[job].began + 7 * DAY,
                self.spells[job].peak,
                self.spells[job].feature,
            )
            if abs(due - middle) > HOUR / 2 or feature == SILENCE:
                continue
            days, shares = 0, []
            for i in range(self.count):
                if abs(self.spells[i].began - due) < 3 * HOUR:
                    return []
                if self.is_like(i, feature, peak, 2 * self.growth) and (ago := self.days_ago(i, due)):
                    days |= 1 << ago
                    shares.append(self.spells[i].peak / peak)
            if count_of(days & LAST_FORTNIGHT) >= 10 or days & LIKE_WEEKDAYS == LIKE_WEEKDAYS:
                found.append((feature, sorted(shares)[3 * len(shares) // 4] * peak))
        return found

    def save(self) -> current.Habits:
        return current.Habits(self.array[: self.count])

    def load(self, saved: current.Habits) -> None:
        self.keep(saved.spells)
        self.count = len(saved.spells)


def count_of(days: int) -> int:
    count = 0
    while days:
        days, count = days & (days - 1), count + 1
    return count

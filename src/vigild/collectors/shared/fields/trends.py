"""Tell a gauge from a counter by how it moves."""

from math import isclose
from typing import Final

import cython

from vigild.collectors.shared.fields.kinds import CLOCK, COUNTER, GAUGE, SEQUENCE, UNDECIDED

# Rises without a fall that make a counter. A field that has rested or fallen needs many more, so that
# a leak is reported for what it is. One that is called a total and has never fallen needs few.
RISES_FROM_THE_START = 30
RISES_LATER = 500
RISES_OF_A_TOTAL = 5
# A fall to this share of the value, after that many rises, is a reset.
RESET_SHARE = 0.1
RISES_BEFORE_A_RESET = 10
# A counter earns a point for each rise and pays for each fall, which forgives resets but not noise.
MOST_TRUST = 20
TRUST_IN_A_NAME = 10
RESET_COST = 10
FALL_COST = 20
LEAST_TRUST = -15
# What is only called a total has so many readings to rise so often, and to start moving.
TRIAL = 100
TRIAL_RISES = 3
TRIAL_RESTS = 10
# Seconds by which a reading may have been overtaken. A longer step back is a clock that was set.
LATEST = 3600

STILL: Final = "a total that stands still"  # The note of a gauge that may yet turn out to count.


@cython.no_gc
@cython.cclass
class Trend:
    """Watches a field whose kind is a guess. A gauge that only grows is a counter, and the reverse.

    The present run of growth began with the value `first`, at the time `since`.
    """

    def __init__(self, kind: str, value: float, time: float, *, settled: bool) -> None:
        """`settled` says that the kind was found in an earlier run."""
        self.kind, self.first, self.last, self.since, self.trust = kind, value, value, time, TRUST_IN_A_NAME
        self.heard, self.needed = 0.0, RISES_FROM_THE_START
        self.rises = self.rises_at_reset = self.rests = self.trial = 0
        self.recent: tuple[float, float] | None = None
        if kind == STILL:
            self._stand_still()
        elif kind == UNDECIDED:
            # Zero cannot fall, so its rate misses nothing.
            self.kind, self.trial = UNDECIDED if value else COUNTER, TRIAL
        elif settled:
            self.needed = RISES_LATER

    def follow(self, value: float, time: float) -> str:
        """Take the next value, and give the kind that the field now seems to be."""
        if time < self.heard < time + LATEST:
            return self.kind
        self.heard = time
        if self.kind is not GAUGE:
            return self._try(value, time) if self.trial else self._follow_growing(value, time)
        last, self.last = self.last, value
        if value < last:
            if self.rises - self.rises_at_reset >= RISES_BEFORE_A_RESET and 0 <= value <= last * RESET_SHARE:
                self.rises_at_reset = self.rises
            else:
                self.first, self.since = value, time
                self.rises = self.rises_at_reset = self.rests = 0
            self.needed = RISES_LATER
        elif value > last:
            self.rises += 1
            if self.rises >= self.needed and self.first >= 0:
                self.kind, self.trust, self.recent = self._growing_kind(time), MOST_TRUST, None
        elif self.rests < RISES_FROM_THE_START:
            self.rests += 1
        elif not self.rises and self.needed == RISES_FROM_THE_START:
            self.needed = RISES_LATER
        return self.kind

    def stands_still(self) -> bool:
        return self.kind is GAUGE and self.needed == RISES_OF_A_TOTAL

    def is_far_from_counting(self) -> bool:
        return self.kind is GAUGE and self.needed == RISES_LATER and self.rises < RISES_FROM_THE_START

    def _try(self, value: float, time: float) -> str:
        last, self.last = self.last, value
        self.trial -= 1
        if value < last:
            self._become_gauge(value, time)
        elif value > last:
            self.kind, self.rises = COUNTER, self.rises + 1
            if self.rises == TRIAL_RISES:
                self.trial = 0
        elif self.first and self.trial <= (0 if self.rises else TRIAL - TRIAL_RESTS):
            self._stand_still()
        return self.kind

    def _follow_growing(self, value: float, time: float) -> str:
        """The median of three readings hides one that was misread, or that swapped places with the next."""
        older, newer = self.recent or (self.last, self.last)
        self.recent = (newer, value)
        last, self.last = self.last, newer if older <= newer <= value else sorted((older, newer, value))[1]
        if self.last > last:
            self.trust += self.trust < MOST_TRUST
        elif self.last < last:
            self.trust -= RESET_COST if self.last <= last / 2 else FALL_COST
            if self.trust <= LEAST_TRUST:
                self._become_gauge(value, time)
        return self.kind

    def _become_gauge(self, value: float, time: float) -> None:
        self.kind, self.needed, self.first, self.last, self.since = GAUGE, RISES_LATER, value, value, time
        self.rises = self.rises_at_reset = self.rests = self.trial = 0

    def _stand_still(self) -> None:
        self._become_gauge(self.last, self.since)
        self.needed, self.rests = RISES_OF_A_TOTAL, TRIAL_RESTS

    def _growing_kind(self, time: float) -> str:
        """The rate of a clock or a sequence number would show nothing but the network's jitter."""
        growth = self.last - self.first
        if growth == self.rises and self.rests <= 1:  # The first value counts as a rest.
            return SEQUENCE
        keeps_time = any(isclose(growth / unit, time - self.since, rel_tol=0.005) for unit in (1, 1e3, 1e6))
        return CLOCK if keeps_time else COUNTER

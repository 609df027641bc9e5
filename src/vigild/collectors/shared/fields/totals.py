"""The rate of a total as devices send it: with resets, misreadings and messages out of order."""

from math import inf, isfinite

from vigild.collectors.shared.fields.trends import LATEST

# Messages that arrive in a clump would give huge rates.
SHORTEST_SPAN = 0.5
# A rate so many times the highest so far waits for the next reading to confirm it.
LEAP = 3
MOST_MISREADINGS = 5  # In a row.

Point = tuple[float, float]  # A total and its time.


class Total:
    """A first reading, a reset or a misreading gives no rate, since any number would be made up.

    An `exact` total comes from a source that does not misread, so every rise counts at once.

    >>> total = Total()
    >>> [total.rate(value, time) for time, value in enumerate([100, 102, 0, 106, 9000, 110, 1, 3])]
    [None, 2.0, None, 2.0, None, 2.0, None, 2.0]
    """

    __slots__ = ("_before_break", "_doubt", "_exact", "_highest", "_last", "_leap", "_rate")

    def __init__(self, *, exact: bool = False) -> None:
        self._exact = exact
        self._last: Point | None = None
        self._rate: float | None = None
        self._highest = 0.0
        # After a fall or a leap: the reading before it, for how many more it may return, and the leap's rate.
        self._before_break: Point = (0.0, 0.0)
        self._doubt = 0
        self._leap = 0.0

    def rate(self, total: float, time: float | None) -> float | None:
        """Per second. A reading of unknown age, or one that is too close or overtaken, changes nothing."""
        if time is None:
            return self._rate
        last = self._last
        if last and (
            0 <= time - last[1] < SHORTEST_SPAN or (0 < last[1] - time < LATEST and total <= last[0])
        ):
            return self._rate
        self._last = (total, time)
        rate = self._judge(last, self._last) if last and time > last[1] else None
        self._rate = rate if rate is not None and isfinite(rate) else None
        self._highest = max(self._highest, self._rate or 0.0)
        return self._rate

    def _judge(self, last: Point, now: Point) -> float | None:
        step = _slope(last, now)
        if self._exact:
            return step if step >= 0 else None
        limit = LEAP * self._highest or inf
        leap, self._leap = self._leap, 0.0
        doubt, self._doubt = self._doubt, max(self._doubt - 1, 0)
        if leap and step >= 0:
            return max(step, leap)
        # Before any rate is known, only the return from far below shows a misreading.
        returned = doubt and limit == inf and last[0] < self._before_break[0] / 2 <= now[0] / 2
        if 0 <= step <= limit and not returned:
            return step
        if doubt and 0 <= (across := _slope(self._before_break, now)) <= limit:
            self._doubt = 0
            return across
        self._before_break, self._doubt, self._leap = last, MOST_MISREADINGS, max(step, 0.0)
        return None


def _slope(start: Point, end: Point) -> float:
    return (end[0] - start[0]) / (end[1] - start[1]) if end[1] > start[1] else -inf

# cython: boundscheck=True, wraparound=True, cdivision=False, infer_types=False
"""Notice a device whose clock is set to another time zone, and does not say so."""

STEP = 1800  # Seconds. Some zones are off by half an hour.
FARTHEST = 14 * 3600
SLACK = 120  # For delivery, and for a clock that is not exact.
FIRST_SAMPLES = 3
PACE_SECONDS = 3  # Long enough to tell the pace of times that are given in whole seconds.


class DeviceClock:
    """`offset` is how far the clock is ahead, or None until that is known.

    A sample from the future can only come from a wrong clock. One from the past may have waited, so a
    clock counts as behind only if it has been from the start, or keeps pace with ours as a backlog does not.

    >>> clock = DeviceClock(None)
    >>> clock.follow(time=1e9 + 3601, now=1e9)
    >>> clock.offset
    3600
    """

    def __init__(self, offset: int | None) -> None:
        self.offset = offset
        self._agreeing = 0
        self._since = self._skew = 0.0  # Our time and the skew, when the pace was last looked at.

    def follow(self, time: float, now: float) -> None:
        skew = time - now
        if self.offset is not None and -SLACK < skew - self.offset < SLACK:
            return
        zone = round(skew / STEP) * STEP
        if abs(skew - zone) < SLACK and abs(zone) <= FARTHEST:
            if zone >= 0 or self._keeps_pace(skew, now):
                self.offset = zone
                return
            if self.offset is None:
                self._count_first(zone, skew)
                return
        if self.offset is None or skew > self.offset:
            self.offset = 0

    def _keeps_pace(self, skew: float, now: float) -> bool:
        passed, change = now - self._since, abs(skew - self._skew)
        if 0 <= passed < PACE_SECONDS:
            return False
        self._since, self._skew = now, skew
        return change < min(passed / 2, SLACK)

    def _count_first(self, zone: int, skew: float) -> None:
        self._agreeing += 1
        if abs(skew - self._skew) > SLACK:
            self.offset = 0
        elif self._agreeing == FIRST_SAMPLES:
            self.offset = zone

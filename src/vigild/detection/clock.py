"""A stream's own sense of time, from timestamps that may repeat, jump or run backwards."""

from math import inf

GAP = 20.0  # spacings
DAY = 86400.0  # the most that a gap ages a stream by


class Clock:
    def __init__(self) -> None:
        self.warm_samples, self.warm_seconds = 0, 0.0
        self.silenced_until = -inf
        self.reset()

    def reset(self) -> None:
        self.samples = 0
        self.time = 0.0  # the latest timestamp
        self.elapsed = 0.0  # seconds since the first sample; never falls
        self.passed = 0.0  # seconds since the sample before, leaving out gaps
        self.spacing = 0.0  # the usual seconds between samples
        self.longest = 0.0  # the longest pause of late, for streams that come in bursts

    def advance(self, time: float) -> bool:
        """Count a sample, and return whether it follows a gap. A NaN time is one second on."""
        if time != time:
            time = self.time + 1
        step = time - self.time if self.samples else 0.0
        self.time = time
        self.samples += 1
        limit = GAP * self.spacing if self.spacing else abs(step)
        gap = abs(step) > max(limit, 2 * self.longest)
        self.passed = self.spacing if gap else max(step, 0.0)
        self.elapsed += min(step, max(DAY, limit)) if step > 0 else self.passed
        if step > 0:
            self.spacing += (min(step, limit) - self.spacing) / min(self.samples - 1, 32)
            # One outage must not make the next look usual, so a pause counts in full only once it repeats.
            self.longest = max(0.999 * self.longest, min(step, max(limit, 4 * self.longest)))
        return gap

    def has_warmed_up(self) -> bool:
        return self.samples >= self.warm_samples and self.elapsed >= self.warm_seconds

    def is_overdue(self, seconds: float) -> bool:
        return seconds >= max(30, 5 * self.spacing, 3 * self.longest)

"""A stream's own sense of time, from timestamps that may repeat, jump or run backwards."""

from vigild.detection.stored import current
from vigild.detection.tuning import DAY, HOUR

GAP = 20.0  # spacings
SET_BACK = 8  # late samples in a row that show the clock itself to have moved


class Clock:
    def __init__(self) -> None:
        self.samples = self.late = 0
        self.stamp = 0.0  # the latest sample's time
        self.time = 0.0  # the latest time so far
        self.elapsed = 0.0  # seconds since the first sample, of which a gap gives a day at most
        self.passed = 0.0  # seconds since the sample before, leaving out gaps
        self.pause = 0.0  # the length of the gap before the latest sample, or 0
        self.spacing = 0.0  # the usual seconds between samples
        self.longest = 0.0  # the longest pause of late, for streams that come in bursts

    def advance(self, time: float) -> bool:
        """Count a sample, and return whether it follows a gap. A NaN time is one second on."""
        self.stamp = time = time if time == time else self.time + 1
        step = time - self.time if self.samples else 0.0
        self.samples += 1
        if step < 0 <= step + self.pause:  # The gap was only one sample with a wrong time.
            self.elapsed -= self.aged_by(self.pause)
            step += self.pause
        self.passed = self.pause = 0
        self.late = self.late + 1 if step < 0 else 0
        if 0 < self.late < SET_BACK:
            return False
        self.time, self.late = time, 0
        if step > 0:
            self.note(step)
        return self.pause > 0

    def note(self, step: float) -> None:
        limit = GAP * self.spacing if self.spacing else step
        self.pause = step if step > max(limit, 2 * self.longest) else 0
        self.passed = self.spacing if self.pause else step
        self.elapsed += self.aged_by(step)
        self.spacing += (min(step, limit) - self.spacing) / min(self.samples - 1, 32)
        self.longest *= 0.999
        # A pause counts in full only once it repeats, and one of hours only if it keeps a rhythm.
        if step <= max(limit, HOUR, 2 * self.longest):
            self.longest = max(self.longest, min(step, max(limit, 4 * self.longest)))

    def aged_by(self, step: float) -> float:
        return min(step, max(DAY, GAP * self.spacing)) if self.spacing else step

    def patience(self) -> float:
        """The seconds of silence that are unusual."""
        return max(30.0, 5 * self.spacing, 3 * self.longest)

    def save(self) -> current.Clock:
        return current.Clock(
            self.samples, self.late, self.time, self.elapsed, self.pause, self.spacing, self.longest
        )

    def load(self, saved: current.Clock) -> None:
        self.samples, self.late, self.elapsed = saved.samples, saved.late, saved.elapsed
        self.stamp = self.time = saved.time
        self.pause, self.spacing, self.longest = saved.pause, saved.spacing, saved.longest

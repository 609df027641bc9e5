"""How long a stream learns before it alerts."""

from datetime import timedelta

from vigild.detection.clock import Clock
from vigild.detection.tuning import HOUR

SAMPLES, SECONDS = 300, 600.0
FEWEST = 30  # samples, which by default are enough once
LONGEST = 36 * HOUR  # has passed


class Warmup:
    """A number of samples, a length of time, or None for the default."""

    def __init__(self, length: int | timedelta | None) -> None:
        self.longest = LONGEST if length is None else float("inf")
        if length is None:
            self.samples, self.seconds = SAMPLES, SECONDS
        elif isinstance(length, timedelta):
            self.samples, self.seconds = FEWEST, length.total_seconds()
        elif length < 2:
            raise ValueError(f"the warm-up needs at least 2 samples, not {length}")
        else:
            self.samples, self.seconds = int(length), 0.0

    def is_over(self, clock: Clock) -> bool:
        if clock.elapsed >= self.longest:
            return clock.samples >= FEWEST
        return clock.samples >= self.samples and clock.elapsed >= self.seconds

    def duration(self, spacing: float) -> float:
        """The seconds that it takes, if samples are this far apart."""
        return max(min(self.samples * spacing, max(self.longest, FEWEST * spacing)), self.seconds)

    def describe(self, spacing: float | None) -> str:
        """How long it will take. Where the sender sets the pace, for a few usual ones."""
        paces = (
            {"": spacing}
            if spacing
            else {" at a sample a second": 1, " at one a minute": 60, " at one an hour": HOUR}
        )
        return "; ".join(
            [f"{timedelta(seconds=round(self.duration(each)))}{pace}" for pace, each in paces.items()]
        )

    def needed(self, clock: Clock) -> int:
        """Samples, at the stream's pace."""
        if not clock.spacing:
            return self.samples
        return min(self.samples, round(self.duration(clock.spacing) / clock.spacing))

    def progress(self, clock: Clock) -> float:
        """The share that is done."""
        of_samples = float(clock.samples) / self.needed(clock)  # Compiled, whole numbers divide wholly.
        return min(of_samples, clock.elapsed / self.seconds if self.seconds else 1, 1)

    def lacks(self, clock: Clock) -> str:
        lacks = []
        if (samples := self.needed(clock) - clock.samples) > 0:
            left = timedelta(seconds=round(samples * clock.spacing))
            lacks.append(f"{samples:,} more samples" + (f" (about {left})" if left else ""))
        if clock.elapsed < self.seconds:
            lacks.append(f"{self.seconds - clock.elapsed:,.0f} more seconds")
        return " and ".join(lacks) or "1 more sample"

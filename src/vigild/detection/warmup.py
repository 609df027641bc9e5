"""The length of the warm-up, and its first samples, which are held back until they show their scale."""

from array import array
from datetime import timedelta

import msgspec
import numpy as np
from numpy.typing import NDArray

from vigild.detection.clock import Clock


def warmup_needs(warmup: int | timedelta | None) -> tuple[int, float]:
    """The samples and the seconds that must both have passed."""
    if warmup is None:
        return 300, 600.0
    if isinstance(warmup, timedelta):
        return 30, warmup.total_seconds()
    if warmup < 2:
        raise ValueError(f"the warm-up needs at least 2 samples, not {warmup}")
    return int(warmup), 0.0


def progress(clock: Clock) -> tuple[float, str]:
    """The share of the warm-up that is done, and what it lacks."""
    samples, seconds, lacks = clock.warm_samples, clock.warm_seconds, []
    if clock.samples < samples:
        lacks.append(f"{samples - clock.samples:,} more samples")
        if clock.spacing >= 10:
            lacks[0] += f" (about {timedelta(seconds=round((samples - clock.samples) * clock.spacing))})"
    if clock.elapsed < seconds:
        lacks.append(f"{seconds - clock.elapsed:,.0f} more seconds")
    return min(clock.samples / samples, clock.elapsed / seconds if seconds else 1, 1), " and ".join(lacks)


class Held(msgspec.Struct):
    """Each row is a time and then a sample."""

    width: int = 0
    numbers: bytearray = msgspec.field(default_factory=bytearray)
    labels: dict[int, str] = {}

    def add(self, time: float, sample: NDArray[np.float64], label: str | None) -> None:
        if len(sample) != self.width:
            padding = ((0, 0), (0, len(sample) - self.width))
            self.numbers = bytearray(np.pad(self.table(), padding, constant_values=np.nan).tobytes())
            self.width = len(sample)
        if label:
            self.labels[len(self)] = label
        self.numbers += array("d", (time,))
        self.numbers += bytes(sample)

    def __len__(self) -> int:
        return len(self.numbers) // 8 // (self.width + 1)

    def is_full(self) -> bool:
        """Diagnosis learns how features move together from these rows, so wider streams need more."""
        return len(self) >= min(max(200, 20 * self.width), 2048)

    def table(self) -> NDArray[np.float64]:
        return np.frombuffer(self.numbers).reshape(-1, self.width + 1)

"""Quantiles of a few numbers, for compiled loops, where a call to numpy would cost more than the work."""

from typing import Any

NAN = float("nan")


class Ordered:
    """Holds up to 32 numbers."""

    def __init__(self) -> None:
        self.values: Any = [0.0] * 32
        self.count = 0

    def clear(self) -> None:
        self.count = 0

    def add(self, value: float) -> None:
        """NaN is left out. No branch depends on the order, which the processor could not guess."""
        if value == value:
            for place in range(self.count):
                other = self.values[place]
                self.values[place], value = min(other, value), max(other, value)
            self.values[self.count] = value
            self.count += 1

    def quantile(self, share: float) -> float:
        if not self.count:
            return NAN
        place = min(share, 1.0) * (self.count - 1)
        below = int(place)
        above = min(below + 1, self.count - 1)
        return float(self.values[below] + (place - below) * (self.values[above] - self.values[below]))

    def runner_up(self) -> float:
        """The second largest, or the only one."""
        return float(self.values[max(self.count - 2, 0)])

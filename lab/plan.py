"""What happens when in a run of the lab."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from lab.faults import FAULTS
from lab.network import Network

WARMUP = 600


@dataclass(frozen=True)
class Plan:
    """After the daemon's default warm-up, `quiet` seconds, then the faults at each intensity in turn."""

    quiet: int
    intensities: tuple[float, ...]
    faults: tuple[str, ...] = tuple(FAULTS)
    traffic: bool = True
    gap: int = 90

    def steps(self) -> list[tuple[str, float, int]]:
        """Each fault with its intensity, and the seconds until the next."""
        order = [(name, intensity) for intensity in self.intensities for name in self.faults]
        return [
            (name, intensity, FAULTS[name].seconds + self.gap + FAULTS[name].aftermath * (k < len(order)))
            for k, (name, intensity) in enumerate(order, 1)
        ]

    @property
    def seconds(self) -> int:
        return WARMUP + self.quiet + sum(seconds for *_, seconds in self.steps())

    def play(self, lab: Network, after_fault: Callable[[], None]) -> None:
        time.sleep(WARMUP + self.quiet)
        for name, intensity, seconds in self.steps():
            lab.start_fault(name, intensity, FAULTS[name].seconds)
            time.sleep(seconds)
            after_fault()


PLANS = {
    "detection": Plan(quiet=1800, intensities=(1,)),
    "diagnosis": Plan(quiet=180, intensities=(1, 2)),
    "idle": Plan(quiet=1800, intensities=(), traffic=False),
}

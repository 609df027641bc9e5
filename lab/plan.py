"""What happens when in a run of the lab."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lab.faults import FAULTS
from lab.network import Network

WARMUP = 600


@dataclass(frozen=True)
class Plan:
    """After the daemon's default warm-up, `quiet` seconds, then every fault at each intensity in turn."""

    quiet: int
    intensities: tuple[float, ...]
    traffic: bool = True
    gap: int = 90

    def steps(self) -> Iterator[tuple[str, float, int]]:
        """Each fault with its intensity, and the seconds until the next."""
        for round_, intensity in enumerate(self.intensities, 1):
            for name, fault in FAULTS.items():
                last = round_ == len(self.intensities) and name == list(FAULTS)[-1]
                yield name, intensity, fault.seconds + self.gap + (0 if last else fault.aftermath)

    @property
    def seconds(self) -> int:
        return WARMUP + self.quiet + sum(seconds for _, _, seconds in self.steps())

    def play(self, lab: Network, after_fault: Callable[[], None] = lambda: None) -> None:
        time.sleep(WARMUP + self.quiet)
        for name, intensity, seconds in self.steps():
            lab.start_fault(name, intensity, FAULTS[name].seconds)
            time.sleep(seconds)
            after_fault()

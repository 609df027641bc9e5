"""How the collectors and the broker connection are doing."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field

from vigild.collectors.protocol import REASONS

TABLE_REASONS = (*REASONS, "too_many_streams", "set_aside")
BROKER_CAUSES = ("unreachable", "timeout", "refused", "denied", "tls", "credentials", "duplicate")
EMPTY_SECONDS = 10
EMPTY_DROPS = 100


@dataclass
class CollectorHealth:
    source: str
    barren: bool  # It has not had a stream yet.
    patience: float  # For how many seconds it may give no sample.
    up: bool = False
    finished: bool = False
    problem: str | None = None
    failures: int = 0
    heard: float = field(default_factory=time.monotonic)
    yielded: float = field(default_factory=time.monotonic)  # Its latest sample, or its start.
    refused: int = 0  # Input that was dropped since then.
    drops: Counter[str] = field(default_factory=Counter)  # Of input that belongs to no stream.
    targets: dict[str, str | None] = field(default_factory=dict)  # Each with its problem, if it has one.
    read_until: float = math.inf  # Input that came later may still be waiting.
    overloaded: float = -math.inf  # When input of any stream may last have been lost.

    @property
    def empty(self) -> bool:
        """Whether it is up, and yet yields nothing."""
        if not self.up or self.finished:
            return self.finished and self.barren
        return time.monotonic() - self.yielded > (
            EMPTY_SECONDS if self.refused >= EMPTY_DROPS else self.patience
        )

    def silence(self, seen: float, now: float) -> float:
        """For how long a stream that was last `seen` then is known to have sent nothing."""
        return min(now, self.read_until) - max(seen, self.overloaded)


@dataclass
class BrokerHealth:
    connected: bool = False
    cause: str | None = None
    problem: str | None = None
    failures: Counter[str] = field(default_factory=Counter)

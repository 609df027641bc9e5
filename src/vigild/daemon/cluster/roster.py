"""Which workers are alive, and who should do what. Each works this out alone, from the others' beats.

A beat renews the worker's lease on the duties that it lists. Leases run on the listener's own clock.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import ceil, inf

import msgspec

from vigild.collectors.nats.connection import token

BEAT = 1.0
LEASE = 10.0
COORDINATOR = "coordinator"


class Beat(msgspec.Struct, frozen=True):
    """A worker `offers` to do the duties of some tables, and of none when it is leaving.

    `quiet` has the seconds since its latest sample of each table, and `sent` is on its own clock.
    """

    worker: str
    sent: float
    offers: frozenset[str]
    holds: frozenset[str]
    quiet: dict[str, float] = {}


class Roster:
    def __init__(self, worker: str, now: float) -> None:
        self._worker = worker
        self._began = self._echoed = now
        self._beats: dict[str, tuple[Beat, float]] = {}

    def hear(self, beat: Beat, now: float) -> None:
        self._beats[beat.worker] = beat, now
        if beat.worker == self._worker:
            self._echoed = beat.sent

    def expire(self, now: float) -> None:
        self._beats = {
            worker: (beat, heard)
            for worker, (beat, heard) in self._beats.items()
            if now - heard < LEASE and (beat.offers or beat.holds)
        }

    def is_cut_off(self, now: float) -> bool:
        """Whether our own beats have stopped coming back, well before the others would take over."""
        return now - self._echoed > LEASE / 2

    @property
    def settled(self) -> bool:
        """Whether every live worker has had the time to be heard."""
        return self._echoed - self._began > 1.5 * BEAT

    @property
    def beats(self) -> list[Beat]:
        return [beat for _, (beat, _) in sorted(self._beats.items())]

    def held_by_others(self) -> set[str]:
        return {duty for beat in self.beats if beat.worker != self._worker for duty in beat.holds}

    def last_sample(self, table: str) -> float:
        """When any worker last had one."""
        times = (heard - beat.quiet.get(table, inf) for beat, heard in self._beats.values())
        return max(times, default=-inf)

    def our_share(self, table: str, duties: Iterable[str]) -> set[str]:
        workers = tuple(beat.worker for beat in self.beats if table in beat.offers)
        return {duty for duty, worker in spread(tuple(duties), workers).items() if worker == self._worker}

    def we_coordinate(self) -> bool:
        """The coordinator stays for as long as it lives."""
        willing = [beat for beat in self.beats if beat.offers]
        candidates = [beat for beat in willing if COORDINATOR in beat.holds] or willing
        return bool(candidates) and candidates[0].worker == self._worker


@lru_cache(64)
def spread(duties: Sequence[str], workers: Sequence[str]) -> dict[str, str]:
    """Rendezvous hashing with a bound on each share, so that few duties move when a worker comes or goes."""
    shares: Counter[str] = Counter()
    owners = {}
    for duty in duties if workers else ():
        free = [worker for worker in workers if shares[worker] < ceil(len(duties) / len(workers))]
        owners[duty] = max((token(f"{duty} {worker}"), worker) for worker in free)[1]
        shares[owners[duty]] += 1
    return owners

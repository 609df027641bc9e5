"""This Linux host, as one fixed set of features that mean the same on every host."""

import time
from collections.abc import AsyncGenerator
from contextlib import closing

from vigild.collectors.host.echo import Echo
from vigild.collectors.host.files import Files
from vigild.collectors.host.machine import MACHINE_FEATURES, Disks, Load
from vigild.collectors.host.network import NETWORK_FEATURES, Links, Protocols
from vigild.collectors.protocol import Context, Sample, Source
from vigild.collectors.ticker import ticks
from vigild.config.stream import Duration, StreamSettings

__all__ = ["FEATURES", "MACHINE_FEATURES", "NETWORK_FEATURES", "HostSettings", "Sampler", "source"]

FEATURES = NETWORK_FEATURES + MACHINE_FEATURES


class HostSettings(StreamSettings, kw_only=True, frozen=True):
    interval: Duration = Duration(1)

    def least_changes(self) -> dict[str, float | str]:
        """A disk's use can stand still for hours, and then one more block would be news."""
        return self.least_change | {"disk_used_percent": self.least_change.get("disk_used_percent", 1)}


class Sampler:
    """Rates use the monotonic clock, which ignores clock steps and, like the counters, stops in suspend."""

    def __init__(self, root: str = "") -> None:
        proc, sys = self._files = Files(f"{root}/proc"), Files(f"{root}/sys")
        self._parts = (Links(proc, sys), Protocols(proc), Load(proc), Disks(sys))
        self._started = False

    def sample(self, now: float | None = None) -> dict[str, float]:
        """The features since the last call. The first call has no rates, and gives nothing."""
        now = time.monotonic() if now is None else now
        values: dict[str, float] = {}
        for part in self._parts:
            values |= part.sample(now)
        started, self._started = self._started, True
        return {name: float(values[name]) for name in FEATURES if started and name in values}

    def close(self) -> None:
        for files in self._files:
            files.close()


async def collect(settings: HostSettings, context: Context) -> AsyncGenerator[Sample]:
    with closing(Sampler()) as sampler, closing(Files("/proc")) as proc:
        echo = Echo(proc)
        async for _ in ticks(settings.interval):
            if values := sampler.sample():
                yield Sample(context.name, time.time(), echo.cancel(values, time.monotonic()))
            else:
                context.alive()


source = Source(HostSettings, collect)

"""Processors, memory and disks: the features of the whole machine."""

from contextlib import suppress
from itertools import chain
from pathlib import Path

import psutil

from vigild.collectors.host import procfs
from vigild.collectors.host.files import Files
from vigild.collectors.rates import Rates

MEMORY_COUNTERS = {"swap_pages": ("pswpin", "pswpout"), "oom_kills": ("oom_kill",)}
PRESSURES = {f"pressure_{resource}_percent": resource for resource in ("cpu", "memory", "io")}
MACHINE_FEATURES = (
    "cpu_percent",
    "cpu_iowait_percent",
    "cpu_steal_percent",
    "memory_percent",
    *MEMORY_COUNTERS,
    *PRESSURES,
    "disk_read_bytes",
    "disk_write_bytes",
    "disk_busy_percent",
    "disk_used_percent",
)
# Images are always full, and FUSE can hang.
UNWATCHED_FILESYSTEMS = ("squashfs", "erofs", "cramfs", "iso9660", "udf", "fuseblk")
RESCAN_SECONDS = 60


class Load:
    def __init__(self, proc: Files) -> None:
        self._proc = proc
        self._rates = Rates()
        self._cpu_rates = Rates()

    def sample(self, time: float) -> dict[str, float]:
        read = self._proc.read
        fields = procfs.values(read("vmstat"), chain(*MEMORY_COUNTERS.values()))
        totals = procfs.totals(fields, MEMORY_COUNTERS)
        for feature, resource in PRESSURES.items():
            if text := read(f"pressure/{resource}"):
                totals[feature] = 100 * procfs.stalled_seconds(text)
        ticks = self._cpu_rates.update(procfs.processors(read("stat")), time)
        whole = sum(ticks.values())
        return {
            **{name: 100 * rate / whole for name, rate in ticks.items() if whole},
            "memory_percent": procfs.memory_percent(read("meminfo")),
            **self._rates.update(totals, time),
        }


class Disks:
    """Hardware alone: partitions, RAID and mapped volumes would count the same bytes again."""

    def __init__(self, sys: Files) -> None:
        self._sys = sys
        self._disks: dict[str, Rates] = {}
        self._mounts: set[str] = set()
        self._rescan_at = float("-inf")

    def sample(self, time: float) -> dict[str, float]:
        if time >= self._rescan_at:
            self._rescan_at = time + RESCAN_SECONDS
            self._rescan()
        values: dict[str, float] = {}
        for name, rates in self._disks.items():
            if text := self._sys.read(f"block/{name}/stat"):
                for feature, rate in rates.update(procfs.disk(text), time).items():
                    others = values.get(feature, 0)
                    values[feature] = max(others, min(rate, 100)) if "percent" in feature else others + rate
        for mount in self._mounts:
            with suppress(OSError, ZeroDivisionError):
                usage = psutil.disk_usage(mount)
                used = 100 * usage.used / (usage.used + usage.free)
                values["disk_used_percent"] = max(values.get("disk_used_percent", 0), used)
        return values

    def _rescan(self) -> None:
        self._sys.close()
        names = [device.parent.name for device in Path(self._sys.folder).glob("block/*/device")]
        self._disks = {name: self._disks.get(name) or Rates() for name in names}
        mounts = {
            partition.device: partition.mountpoint
            for partition in reversed(psutil.disk_partitions())
            if partition.fstype not in UNWATCHED_FILESYSTEMS
        }
        self._mounts = set(mounts.values()) or {"/"}

"""Processors, memory and disks: the features of the whole machine."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from vigild.collectors.host import procfs
from vigild.collectors.host.files import read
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
    def __init__(self, proc: str) -> None:
        self._proc = proc
        self._rates = Rates()
        self._cpu_rates = Rates()

    def sample(self, time: float) -> dict[str, float]:
        totals = procfs.totals(procfs.pairs(read(f"{self._proc}/vmstat")), MEMORY_COUNTERS)
        for feature, resource in PRESSURES.items():
            if text := read(f"{self._proc}/pressure/{resource}"):
                totals[feature] = 100 * procfs.stalled_seconds(text)
        memory = psutil.virtual_memory()
        used = 100 * (1 - memory.available / memory.total)
        return {**self._processors(time), "memory_percent": used, **self._rates.update(totals, time)}

    def _processors(self, time: float) -> dict[str, float]:
        times = psutil.cpu_times()
        totals = {
            "idle": times.idle,
            "cpu_percent": times.user + times.nice + times.system + times.irq + times.softirq,
            "cpu_iowait_percent": times.iowait,
            "cpu_steal_percent": times.steal,
        }
        rates = self._cpu_rates.update(totals, time)
        whole = sum(rates.values())
        return {name: 100 * rate / whole for name, rate in rates.items() if whole and name != "idle"}


class Disks:
    """Hardware alone: partitions, RAID and mapped volumes would count the same bytes again."""

    def __init__(self, sys: str) -> None:
        self._folder = Path(sys, "block")
        self._disks: dict[str, Rates] = {}
        self._mounts: set[str] = set()
        self._rescan_at = float("-inf")

    def sample(self, time: float) -> dict[str, float]:
        if time >= self._rescan_at:
            self._rescan_at = time + RESCAN_SECONDS
            self._rescan()
        sums: Counter[str] = Counter()
        busy, used = [], []
        for name, stat in self._stats().items():
            rates = self._disks[name].update(procfs.disk(stat), time)
            if "disk_busy_percent" in rates:
                busy.append(min(100, rates.pop("disk_busy_percent")))
            sums.update(rates)
        for mount in self._mounts:
            with suppress(OSError, ZeroDivisionError):
                usage = psutil.disk_usage(mount)
                used.append(100 * usage.used / (usage.used + usage.free))
        worst = {"disk_busy_percent": busy, "disk_used_percent": used}
        return {**sums, **{feature: max(shares) for feature, shares in worst.items() if shares}}

    def _stats(self) -> dict[str, str]:
        return {name: stat for name in self._disks if (stat := read(f"{self._folder}/{name}/stat"))}

    def _rescan(self) -> None:
        names = [device.parent.name for device in self._folder.glob("*/device")]
        self._disks = {name: self._disks.get(name) or Rates() for name in names}
        mounts = {
            partition.device: partition.mountpoint
            for partition in reversed(psutil.disk_partitions())
            if partition.fstype not in UNWATCHED_FILESYSTEMS
        }
        self._mounts = set(mounts.values()) or {"/"}

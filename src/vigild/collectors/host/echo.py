"""Keep the daemon's own saves out of its samples. On a quiet disk, each would raise an alert."""

from math import inf

from vigild.collectors.host import procfs
from vigild.collectors.host.files import Files

DISTURBED = ("disk_write_bytes", "disk_busy_percent", "pressure_io_percent", "cpu_iowait_percent")
LINGER = 1.5  # seconds; a commit is synced up to a second later
LONGEST = 5.0  # seconds; writing that goes on is part of the host's routine, and must hide nothing


class Echo:
    """Subtracting its bytes would leave the filesystem's journal, and the time that the disk was busy."""

    def __init__(self, proc: Files) -> None:
        self._proc = proc
        self._written = self._count()
        self._since = self._until = -inf
        self._loud = False
        self._before: dict[str, float] = {}

    def cancel(self, values: dict[str, float], time: float) -> dict[str, float]:
        """The sample, with the disk as it was before if this process has just written to it."""
        written, self._written = self._written, self._count()
        if written != self._written:
            self._until = time + LINGER
        if not self._loud:
            self._since = time
        self._loud = time < self._until
        if self._loud and time < self._since + LONGEST:
            return values | self._before
        self._before = {name: values[name] for name in DISTURBED if name in values}
        return values

    def _count(self) -> dict[str, str]:
        return procfs.values(self._proc.read("self/io"), ["write_bytes:"])

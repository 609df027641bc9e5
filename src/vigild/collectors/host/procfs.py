"""Parsers for the text of the kernel's files.

They pick out what is needed, which takes a fraction of the time that psutil spends on the same files.
"""

from collections.abc import Iterable, Mapping


def interfaces(text: str) -> dict[str, str]:
    """The line of each interface in net/dev."""
    return {name.strip(): line for name, line in (row.split(":") for row in text.split("\n")[2:-1])}


def link(line: str) -> dict[str, float]:
    fields = line.split()
    return {
        "net_rx_bytes": int(fields[0]),
        "net_tx_bytes": int(fields[8]),
        "net_rx_packets": int(fields[1]),
        "net_tx_packets": int(fields[9]),
        "net_errors": int(fields[2]) + int(fields[10]),
        "net_drops": int(fields[3]) + int(fields[11]),
    }


def table(text: str, section: str) -> dict[str, str]:
    """One section of net/snmp or net/netstat: a line of names above a line of values."""
    names, _, rest = text.partition(section + ":")[2].partition(section + ":")
    return dict(zip(names.split(), rest.partition("\n")[0].split(), strict=True))


def values(text: str, names: Iterable[str]) -> dict[str, str]:
    """The word after each name, as in net/snmp6, vmstat and meminfo.

    >>> values("pswpin 3\\npswpout 4\\n", ["pswpout", "oom_kill"])
    {'pswpout': '4'}
    """
    return {name: rest.split(None, 1)[0] for name in names if (rest := text.partition(name)[2])}


def sockstat(text: str) -> dict[str, str]:
    """
    >>> sockstat("TCP: inuse 4 tw 7")
    {'TCP:inuse': '4', 'TCP:tw': '7'}
    """
    return {
        protocol + name: value
        for protocol, *words in map(str.split, text.splitlines())
        for name, value in zip(words[::2], words[1::2], strict=True)
    }


def processors(text: str) -> dict[str, float]:
    """The ticks in the first line of stat."""
    user, nice, system, idle, iowait, irq, softirq, steal = map(int, text.split(None, 9)[1:9])
    return {
        "idle": idle,
        "cpu_percent": user + nice + system + irq + softirq,
        "cpu_iowait_percent": iowait,
        "cpu_steal_percent": steal,
    }


def memory_percent(text: str) -> float:
    total, available = map(int, values(text, ("MemTotal:", "MemAvailable:")).values())
    return 100 * (1 - available / total)


def stalled_seconds(text: str) -> float:
    """For how long some task has waited, from a file in pressure/."""
    return int(values(text, ("total=",))["total="]) / 1e6


def disk(text: str) -> dict[str, float]:
    """The totals in a disk's stat file, which counts sectors of 512 bytes and milliseconds."""
    fields = text.split()
    return {
        "disk_read_bytes": 512 * int(fields[2]),
        "disk_write_bytes": 512 * int(fields[6]),
        "disk_busy_percent": int(fields[9]) / 10,
    }


def totals(fields: Mapping[str, str], features: Mapping[str, tuple[str, ...]]) -> dict[str, float]:
    """Each feature as the sum of its fields. One that this kernel has no field for is left out."""
    sums: dict[str, float] = {}
    for feature, names in features.items():
        for name in names:
            if name in fields:
                sums[feature] = sums.get(feature, 0) + int(fields[name])
    return sums

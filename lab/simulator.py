"""Weeks in the life of a healthy web server, with the host collector's features.

A seed fixes the server's history, and the interval only sets how often it is looked at.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from vigild.collectors.host import FEATURES

Array = NDArray[np.float64]

MINUTE, HOUR, DAY = 60, 3600, 86400
START = 1_704_067_200  # Monday 1 January 2024, 00:00 UTC
WEEKDAYS = np.array([1, 1.05, 1.03, 1, 0.9, 0.55, 0.5])
CHUNK = 50_000


class Episodes:
    """Spells of activity, each with a start, a length and a strength."""

    def __init__(self, starts: Array, lengths: Array, strengths: Array) -> None:
        edges = np.concatenate([starts, starts + lengths])
        order = np.argsort(edges)
        levels = np.concatenate([strengths, -strengths])[order].cumsum()
        self._edges = edges[order]
        self._work = np.append(0, (levels[:-1] * np.diff(self._edges)).cumsum())

    def mean(self, ends: Array, seconds: float) -> Array:
        """The mean strength over the seconds before each end."""
        before, after = (np.interp(times, self._edges, self._work) for times in (ends - seconds, ends))
        work: Array = np.maximum(after - before, 0).round(6)
        return work / seconds


class Server:
    def __init__(self, days: float, seed: int) -> None:
        self._seed = seed
        self._span = (days + 8) * DAY
        self._parts = 0
        self._peak_requests = self._random().uniform(20, 200)
        self._swell = self._drift(10 * MINUTE)
        self._season = self._drift(DAY)
        self._heap = self._drift(6 * HOUR)
        self._backup = self._job(DAY, at=2.5 * HOUR, jitter=30 * MINUTE, length=20 * MINUTE)
        self._rotation = self._job(DAY, at=6.4 * HOUR, jitter=5 * MINUTE, length=40)
        self._updates = self._job(DAY, at=12 * HOUR, jitter=6 * HOUR, length=15)
        self._report = self._job(HOUR, at=17 * MINUTE, jitter=20, length=25)
        self._poll = self._job(5 * MINUTE, at=5, jitter=2, length=2)
        self._scrub = self._job(7 * DAY, at=6 * DAY + 4 * HOUR, jitter=30 * MINUTE, length=10 * MINUTE)
        self._bursts = self._chance(every=20 * MINUTE, length=20)
        self._crawlers = self._chance(every=12 * HOUR, length=8 * MINUTE)
        self._downloads = self._chance(every=HOUR, length=6)
        self._lossy_clients = self._chance(every=2 * HOUR, length=15)
        self._probes = self._chance(every=3 * HOUR, length=4)
        self._neighbours = self._chance(every=6 * HOUR, length=MINUTE)

    def _random(self) -> np.random.Generator:
        """A generator for each part, so that a longer history begins like a shorter one."""
        self._parts += 1
        return np.random.default_rng([self._seed, self._parts])

    def _drift(self, step: float) -> tuple[Array, Array]:
        knots = np.arange(0, self._span, step, dtype=float)
        return knots, self._random().normal(size=len(knots))

    def _job(self, every: float, at: float, jitter: float, length: float) -> Episodes:
        starts = np.arange(at, self._span, every, dtype=float)
        starts += self._random().uniform(-jitter, jitter, len(starts))
        return self._episodes(starts, length, spread=0.15)

    def _chance(self, every: float, length: float) -> Episodes:
        starts = self._random().exponential(every, int(2 * self._span / every)).cumsum()
        return self._episodes(starts, length, spread=0.5)

    def _episodes(self, starts: Array, length: float, spread: float) -> Episodes:
        lengths, strengths = self._random().lognormal(0, spread, (len(starts), 2)).T
        return Episodes(starts, length * lengths, strengths)

    def _demand(self, t: Array) -> Array:
        """Requests a second, before bursts: a working day with an evening shoulder, and quiet weekends."""
        hour = t % DAY / HOUR
        day = np.interp(
            hour, [0, 4, 7, 10, 12.5, 15, 18, 21, 24], [0.25, 0.12, 0.3, 0.95, 0.85, 1, 0.65, 0.55, 0.25]
        )
        week = np.interp(t / DAY, np.arange(7) + 0.5, WEEKDAYS, period=7)
        wander = np.exp(0.1 * np.interp(t, *self._swell) + 0.06 * np.interp(t, *self._season))
        demand: Array = self._peak_requests * day * week * wander
        return demand

    def sample(self, t: Array, interval: float, random: np.random.Generator) -> dict[str, Array]:
        """The features at `t` seconds from the start."""

        def events(rate: Array | float) -> Array:
            return random.poisson(rate * interval, len(t)) / interval

        def level(mean: Array | float) -> Array:
            return random.poisson(mean, len(t)).astype(float)

        def noise(spread: float) -> Array:
            return random.lognormal(0, spread / max(interval, 1) ** 0.35, len(t))

        def during(episodes: Episodes) -> Array:
            return episodes.mean(t, interval)

        def surge(seconds: float) -> Array:
            return 1 + 0.6 * self._bursts.mean(t, seconds) + 0.3 * self._crawlers.mean(t, seconds)

        backup, rotation, updates = during(self._backup), during(self._rotation), during(self._updates)
        report, poll, scrub = during(self._report), during(self._poll), during(self._scrub)
        probes = during(self._probes)

        demand = self._demand(t)
        requests = events(demand * surge(interval))
        accepted = events(0.3 * requests)
        opened = events(0.05 * requests + 3 * poll + 2 * report + updates)
        lookups = events(0.5 * opened + 0.05)
        failed, stray = events(0.002 + 0.001 * opened), events(0.004 + 2 * probes)
        aborted = events(0.01 * accepted)
        sent = (18e3 * requests + 3e6 * during(self._downloads)) * noise(0.35) + 25e6 * backup * noise(0.2)
        received = (2500 * requests + 2e6 * updates + 4e5 * report) * noise(0.2) + 0.012 * sent
        packets_sent = sent / 1400 + 4 * requests + lookups
        established = 12 + level(2 * demand * surge(1))
        tcp_sockets = established + 9 + level(0.05 * demand)
        udp_sockets = 4 + level(0.05)

        jobs = 14 * backup + 24 * rotation + 20 * updates + 18 * report + 6 * poll + 4 * scrub
        cpu = np.minimum((1.5 + 30 * requests / self._peak_requests + jobs) * noise(0.12), 98)
        # The kernel writes dirty pages back in lumps, every five seconds.
        flush = (t // 5 - (t - interval) // 5) * 5 / interval
        written = (3e4 + 1500 * requests) * flush * noise(0.4) + 6e6 * rotation + 4e6 * updates
        read = 16384 * events(0.1 + 0.01 * requests)
        read += (30e6 * backup + 20e6 * rotation + 3e6 * report + 90e6 * scrub) * noise(0.2)
        busy = np.minimum((read + 2 * written) / 2e6 * noise(0.2), 100)
        # Workers grow until they are recycled each night, and logs until they are rotated.
        since_rotation = (t - 6.4 * HOUR) % DAY / DAY
        memory = 38 + 3 * since_rotation + np.interp(t, *self._heap) + 3 * demand / self._peak_requests
        return {
            "net_rx_bytes": received,
            "net_tx_bytes": sent,
            "net_rx_packets": received / 1400 + 0.3 * packets_sent + 4 * requests,
            "net_tx_packets": packets_sent,
            "net_errors": events(1 / DAY),
            "net_drops": events(1 / (10 * MINUTE) + 2e-7 * packets_sent),
            "links_down": np.zeros(len(t)),
            "tcp_active_opens": opened + failed,
            "tcp_passive_opens": accepted,
            "tcp_failed_connects": failed,
            "tcp_resets_sent": aborted + events(0.02 + 8 * probes),
            "tcp_connection_resets": aborted + events(0.003 * accepted),
            "tcp_retransmits": events(5e-4 * packets_sent + 4 * during(self._lossy_clients)),
            "tcp_errors": events(1 / (4 * HOUR)),
            "tcp_listen_overflows": np.zeros(len(t)),
            "udp_rx_datagrams": lookups + events(1 / MINUTE),
            "udp_tx_datagrams": lookups,
            "udp_no_port": stray,
            "udp_errors": events(1 / (3 * DAY)),
            "icmp_rx_errors": events(0.001 + 1e-4 * requests),
            "icmp_tx_errors": stray,
            "sockets": tcp_sockets + udp_sockets + 130 + level(1 + 4 * report + 6 * backup),
            "tcp_sockets": tcp_sockets,
            "tcp_established": established,
            "tcp_time_wait": (12 * demand * surge(MINUTE) * noise(0.02)).round(),
            "udp_sockets": udp_sockets,
            "cpu_percent": cpu,
            "cpu_iowait_percent": 0.15 * busy * (1 - cpu / 100) * noise(0.3),
            "cpu_steal_percent": events(0.1 + 8 * during(self._neighbours)) / 4,
            "memory_percent": memory + 1.5 * backup + 0.8 * report + random.normal(0, 0.03, len(t)),
            "swap_pages": 8 * events(1 / HOUR + 0.05 * backup),
            "oom_kills": np.zeros(len(t)),
            "pressure_cpu_percent": 25 * (cpu / 100) ** 2 * noise(0.3),
            "pressure_memory_percent": 0.05 * events(1 / HOUR + 0.5 * backup),
            "pressure_io_percent": 0.4 * busy * noise(0.3),
            "disk_read_bytes": read,
            "disk_write_bytes": written,
            "disk_busy_percent": busy,
            "disk_used_percent": 52 + 0.03 * t / DAY + 0.6 * since_rotation,
        }


def chunks(days: float, interval: float = 10, seed: int = 0) -> Iterator[tuple[Array, Array]]:
    """Unix times and rows of FEATURES, in pieces of a bounded size."""
    server = Server(days, seed)
    random = np.random.default_rng(seed)
    count = round(days * DAY / interval)
    for first in range(0, count, CHUNK):
        t = interval * np.arange(first + 1.0, min(first + CHUNK, count) + 1)
        columns = server.sample(t, interval, random)
        yield START + t, np.column_stack([columns[name] for name in FEATURES])


def simulate(days: float, interval: float = 10, seed: int = 0) -> tuple[Array, Array]:
    """All of `chunks` at once.

    >>> times, rows = simulate(days=7, interval=60)
    >>> rows.shape
    (10080, 39)
    """
    times, rows = zip(*chunks(days, interval, seed), strict=True)
    return np.concatenate(times), np.concatenate(rows)

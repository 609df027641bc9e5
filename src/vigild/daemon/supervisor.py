"""Runs one collector: feeds its samples to the detectors, and starts it again when it fails or hangs."""

import asyncio
import logging
from collections.abc import Collection, Mapping
from contextlib import aclosing, suppress
from math import inf
from time import monotonic
from typing import Any

from msgspec.structs import replace

from vigild.collectors.protocol import LATEST_TIME, MAX_FEATURES, MAX_NAME, News, Sample, Source
from vigild.config.broker import BrokerSettings
from vigild.daemon.core import Daemon
from vigild.daemon.health import EMPTY_SECONDS, TABLE_REASONS, CollectorHealth
from vigild.daemon.log import log
from vigild.daemon.nodes import FullError
from vigild.daemon.reopening import reopen_if_unfamiliar
from vigild.daemon.store import SaveError
from vigild.daemon.stream import Stream, table_of
from vigild.daemon.tasks import TURN, Backoff, stop
from vigild.detection.results import Verdict
from vigild.errors import text_of

FOR_GOOD = 1e9  # Seconds of silence that no stream is used to.
HUNG_INTERVALS = 5
HUNG_SECONDS = 15
EMPTY_INTERVALS = 3
STABLE_SECONDS = 10
SAVE_SECONDS = 900
SAMPLES_TURN = 4 * TURN  # Samples come first, and a round of the loop costs as much as two of them.


class Supervisor:
    """Also the `Context` that the collector sees."""

    def __init__(self, daemon: Daemon, name: str, source: Source[Any]) -> None:
        self.name = name
        self.settings = daemon.settings.streams[name]
        self.node = daemon.settings.node
        barren = all(stream.table != name for stream in daemon.streams.values())
        self.bookmark = daemon.bookmarks.of(name)
        self._daemon = daemon
        interval = getattr(self.settings, "interval", None)
        self._interval = interval if isinstance(interval, float) else None  # Of a source that polls.
        self.health = CollectorHealth(self.settings.source, barren, self._patience(barren))
        self._source = source
        self._listed: set[str] | None = None  # The targets, when the streams of others were last withdrawn.
        self._brokers_used: set[BrokerSettings | None] = set()

    @property
    def broker(self) -> BrokerSettings | None:
        self._brokers_used.add(self._daemon.settings.mqtt)
        return self._daemon.settings.mqtt

    def outdated(self) -> bool:
        """Whether a reload has changed any settings that the collector uses."""
        table = self._daemon.settings.streams.get(self.name)
        same = table is not None and table.without_detection() == self.settings.without_detection()
        return not same or bool(self._brokers_used - {self._daemon.settings.mqtt})

    def _patience(self, barren: bool) -> float:
        """Senders may be slow, so once a source that listens has streams, their `no_data` speaks first."""
        if self._interval or barren:
            return max(EMPTY_SECONDS, EMPTY_INTERVALS * (self._interval or 0))
        return self._daemon.settings.limits.expire_after

    def alive(self) -> None:
        self.health.heard = monotonic()
        if not self.health.up:
            if self.health.problem:
                self._log(logging.INFO, "collector works again")
            self.health.up, self.health.problem = True, None

    def behind(self, seconds: float) -> None:
        self.health.read_until = monotonic() - seconds if seconds > 0 else inf

    def dropped(self, reason: str, detail: str, stream: str | None = None, count: int = 1) -> None:
        if reason not in TABLE_REASONS:
            reason, detail = "malformed", f"{reason}: {detail}"
        if reason in ("overload", "unread"):
            self.health.overloaded = monotonic()
        known = self._daemon.streams.get(stream or self.name)
        (known.counts if known else self.health.drops)[reason] += count
        self.health.refused += count
        fields = {"reason": reason, "stream": (stream or self.name)[:200], "detail": detail[:200]}
        self._log(logging.WARNING, "input dropped", reason, **fields, count=count)

    def ignored(self, stream: str, feature: str, why: str) -> None:
        pass

    def gone(self, stream: str) -> None:
        for known in [s for name, s in self._daemon.streams.items() if f"{name}/".startswith(f"{stream}/")]:
            if alerts := known.idle(FOR_GOOD):
                summary = "No data: the sender has gone offline."
                place = replace(self._daemon.place(known), silent=stream)
                self._daemon.raise_alerts(known, [replace(alert, summary=summary) for alert in alerts], place)

    def targets(self, problems: Mapping[str, str | None], *, complete: bool) -> None:
        for target, problem in problems.items():
            if problem and not self.health.targets.get(target):
                self.health.failures += 1
                self._log(logging.WARNING, "target failed", target=target, error=problem)
        self.health.targets = dict(problems)
        if not problems:
            self.alive()
        elif all(problems.values()):
            self.health.heard, self.health.up, self.health.problem = monotonic(), False, "no target works"
        if complete and set(problems) != self._listed:
            with suppress(SaveError):  # The next call tries again.
                self._withdraw_all_but(problems)
                self._listed = set(problems)

    def _withdraw_all_but(self, targets: Collection[str]) -> None:
        """A target that was taken off the list has not died."""
        for stream in list(self._daemon.streams.values()):
            if stream.table == self.name and stream.origin.device and stream.origin.device not in targets:
                self._daemon.remove(stream, "withdrawn")

    def relay(self, news: News) -> None:
        try:
            self._daemon.nodes.take(self.name, news)
        except ValueError as error:
            reason = "too_many_streams" if isinstance(error, FullError) else "malformed"
            self.dropped(reason, f"from {news.node}: {error}")
        else:
            self.health.barren, self.health.patience = False, self._patience(barren=False)
            self.health.yielded, self.health.refused = monotonic(), 0

    def recall(self, stream: str) -> dict[str, str] | None:
        return self._daemon.notes(stream)

    def remember(self, stream: str, notes: dict[str, str]) -> None:
        if known := self._daemon.streams.get(stream):
            known.notes, known.save_at = notes, monotonic()

    async def run(self) -> None:
        backoff = Backoff()
        while True:
            started = monotonic()
            problem = await self._attempt()
            if problem is None:
                self.health.up = self.health.finished = True
                log.info("collector reached the end of its input", collector=self.name)
                return
            if self.health.up and monotonic() - started > STABLE_SECONDS:
                backoff.reset()
            self.failed(problem)
            await asyncio.sleep(backoff.pause())

    def failed(self, problem: str) -> None:
        self.health.up, self.health.problem = False, problem
        self.health.failures += 1
        self._log(logging.WARNING, "collector failed", error=problem)

    def shares(self, read_until: float, last_sample: float) -> None:
        """In a cluster: how far our partitions have been read, and when any worker last had a sample."""
        self.health.read_until = read_until
        if last_sample > -inf:
            self.health.barren, self.health.patience = False, self._patience(barren=False)
            self.health.yielded = max(self.health.yielded, last_sample)

    async def _attempt(self) -> str | None:
        """Collect until something goes wrong, and say what."""
        # Only a source that polls owes a sign of life.
        patience = self._interval and max(HUNG_SECONDS, HUNG_INTERVALS * self._interval)
        task = asyncio.create_task(self._collect())
        try:
            while True:
                heard = self.health.heard
                await asyncio.wait([task], timeout=patience and patience / 2)
                if patience and self.health.heard == heard:
                    await asyncio.wait([task], timeout=patience / 2)
                if task.done():
                    return "cancelled" if task.cancelled() else task.result()
                if self.health.heard == heard:
                    return f"hung: no sign of life for {patience:g} s"
        finally:
            await stop(task)
            self.behind(0)

    async def _collect(self) -> str | None:
        try:
            async with aclosing(self._source.collect(self.settings, self)) as samples:
                deadline = 0.0
                async for sample in samples:
                    self.alive()
                    self.observe(sample)
                    if self.health.heard > deadline:
                        await asyncio.sleep(0)
                        deadline = monotonic() + SAMPLES_TURN
        except (Exception, SystemExit) as error:
            return text_of(error)
        return None

    def observe(self, sample: Sample) -> None:
        if not 0 <= sample.time < LATEST_TIME:
            return self.dropped("bad_time", f"the time is {sample.time}", sample.stream)
        stream = self._daemon.streams.get(sample.stream) or self._discover(sample.stream)
        if stream is None:
            return None
        try:
            verdict = stream.observe(sample)
        except (ValueError, TypeError) as error:
            reason = "too_many_features" if len(sample.values) > MAX_FEATURES else "malformed"
            return self.dropped(reason, str(error), stream.name)
        stream.seen = self.health.yielded = self.health.heard
        self.health.refused = 0
        if stream.needs_care or verdict.alerts:
            self._follow_up(stream, sample, verdict)
        return None

    def _follow_up(self, stream: Stream, sample: Sample, verdict: Verdict) -> None:
        """Few samples come here. `Stream.observe` says which, so a new case needs its line there."""
        if stream.feature_count >= MAX_FEATURES:
            self._count_unlearned(stream, sample)
        if stream.clock_moved and stream.clock_offset:
            hours = stream.clock_offset / 3600
            self._log(
                logging.WARNING, "a clock is off; alerts get the true time", stream=stream.name, hours=hours
            )
        if stream.save_at is None:
            # A share that differs by name keeps thousands of streams from falling due together.
            stream.save_at = stream.seen + SAVE_SECONDS * (1 + hash(stream.name) % 333 / 1000)
        if stream.warmup_step is not None:
            self._follow_warmup(stream)
        if sample.past:  # Nobody is paged for history. An incident that goes on is reopened.
            return stream.close_incident() if verdict.alerts else None
        if verdict.alerts:
            self._daemon.raise_alerts(stream, verdict.alerts)
        if stream.withholding:
            reopen_if_unfamiliar(self._daemon, stream, verdict, sample.time)
        return None

    def _count_unlearned(self, stream: Stream, sample: Sample) -> None:
        """After a restart, a collector no longer knows which names have filled the stream."""
        from vigild.collectors.shared.fields.kinds import matcher  # Few daemons get here.

        ignored = matcher(self.settings.ignore)
        if names := [name for name in sample.values.keys() - stream.detector.features if not ignored(name)]:
            detail = f"{min(names)} is past {MAX_FEATURES:,} features"
            self.dropped("too_many_features", detail, stream.name, len(names))

    def _discover(self, name: str) -> Stream | None:
        limit = self._daemon.settings.limits.streams
        if len(name) > MAX_NAME:
            self.dropped("too_large", f"a stream's name may have {MAX_NAME} characters", name)
        elif table_of(name) != self.name:
            self.dropped("malformed", f"a stream must be called {self.name} or {self.name}/...", name)
        elif name in self._daemon.set_aside:
            self.dropped("set_aside", self._daemon.set_aside[name], name)
        elif len(self._daemon.streams) >= limit and name != self.name:
            self.dropped("too_many_streams", f"limits.streams is {limit}", name)
        else:
            self._log(logging.INFO, "new stream", stream=name)
            self.health.barren, self.health.patience = False, self._patience(barren=False)
            return self._daemon.add_stream(name)
        return None

    def _follow_warmup(self, stream: Stream) -> None:
        done = stream.detector.progress()
        if done is None:
            stream.warmup_step = None
            self._daemon.saver.save_in_turn(stream)
            self._log(
                logging.INFO, "warm-up finished", stream=stream.name, samples=stream.detector.status().samples
            )
        elif (step := int(done * 10) + 1) != stream.warmup_step:
            stream.warmup_step = step
            lacks = stream.detector.status().lacks
            self._log(logging.INFO, "warming up", stream=stream.name, progress=f"{done:.0%}", lacks=lacks)

    def _log(self, level: int, event: str, kind: str = "", **fields: Any) -> None:
        self._daemon.throttle.log(level, event, f"{self.name}/{kind}", collector=self.name, **fields)

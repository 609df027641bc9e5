"""A range of a Prometheus server's history, as batches."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

import msgspec
import numpy as np
import polars as pl

from vigild.cli.tables.batch import Batch
from vigild.collectors.promql import PromQLSettings, history
from vigild.collectors.protocol import Sample
from vigild.collectors.survey import Survey
from vigild.config.stream import Duration, StreamSettings
from vigild.errors import UserError

SAMPLES_A_BATCH = 2000


@dataclass
class Range:
    settings: PromQLSettings
    survey: Survey
    start: float
    end: float

    def __iter__(self) -> Iterator[Batch]:
        samples = history(self.settings, self.survey, self.start, self.end)
        empty = True
        while chunk := list(islice(samples, SAMPLES_A_BATCH)):
            empty = False
            yield self._batch(chunk)
        if empty:
            raise UserError(f"the queries return nothing in that range. {' '.join(self.notes())}".strip())

    def notes(self) -> list[str]:
        drops, examples = self.survey.drops, self.survey.examples
        return [f"Dropped {count:,} as {reason}: {examples[reason]}" for reason, count in drops.items()]

    def _batch(self, samples: list[Sample]) -> Batch:
        names = list(dict.fromkeys(name for sample in samples for name in sample.values))
        values = np.array([[sample.values.get(name, np.nan) for name in names] for sample in samples])
        times = np.array([sample.time for sample in samples], np.float64)
        stamps = pl.Series((times * 1000).round().astype(np.int64)).cast(pl.Datetime("ms"))
        streams = pl.Series([sample.stream for sample in samples])
        done = (times[-1] - self.start) / (self.end - self.start)
        return Batch(stamps.dt.strftime("%FT%T%.fZ"), times, values, names, None, streams, done)


def plan_range(
    sources: Sequence[str],
    settings: StreamSettings,
    name: str,
    queries: list[str],
    since: str | None,
    until: str | None,
    step: str | None,
) -> Range:
    """The server and queries come from the options, or else from a configured `promql` stream."""
    if len(sources) > 1 or (sources and "://" not in sources[0]):
        raise UserError("--query, --since, --until and --step go with one Prometheus URL, not with files")
    if not since:
        raise UserError("say where the range starts, such as --since 14d")
    try:
        if not isinstance(settings, PromQLSettings):
            if not (sources and queries):
                raise UserError("give a Prometheus URL and a --query, or a --config with a promql stream")
            settings = PromQLSettings(
                source="promql", url=sources[0], queries=_named(queries), interval=Duration(60)
            )
        settings = msgspec.structs.replace(
            settings,
            url=sources[0] if sources else settings.url,
            queries=_named(queries) or settings.queries,
            interval=Duration.parse(step) if step else settings.interval,
        )
    except ValueError as error:
        raise UserError(str(error)) from None
    now = time.time()
    start, end = _moment(since, now), _moment(until, now) if until else now
    if start >= end:
        raise UserError("the range is empty: --since must come before --until")
    return Range(settings, Survey(name), start, end)


def _named(queries: list[str]) -> dict[str, str]:
    pairs = (re.fullmatch(r"(\w+)=([^=~].*)", query, re.DOTALL) or (query,) * 3 for query in queries)
    return {pair[1]: pair[2] for pair in pairs}


def _moment(text: str, now: float) -> float:
    try:
        return datetime.fromisoformat(text).timestamp() if "-" in text else now - Duration.parse(text)
    except ValueError:
        raise UserError(
            f"{text!r} is neither a duration, like 14d, nor a time, like 2026-03-01T12:00"
        ) from None

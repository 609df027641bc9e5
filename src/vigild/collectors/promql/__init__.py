"""Ask a Prometheus server: poll queries, or read their history under the same names."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterator
from functools import partial
from typing import Annotated

import httpx
import msgspec

from vigild.collectors.promql.backfill import Backfill
from vigild.collectors.protocol import Context, Sample, Source
from vigild.collectors.shared.fields.kinds import GAUGE
from vigild.collectors.shared.polling.series import Point, Polls, series_names
from vigild.collectors.shared.polling.web import WebError, WebSettings, fetch, web_client
from vigild.collectors.ticker import ticks
from vigild.config.stream import Duration
from vigild.errors import UserError

TIMEOUT = 9
HISTORY_TIMEOUT = 150
# A server refuses more than 11,000 steps. Pages shrink with the number of series, to bound memory.
FIRST_STEPS = 100
MOST_STEPS = 10_000
PAGE_POINTS = 100_000
TOO_MUCH = (413, 422, 503)
BACKFILL_SECONDS = 7 * 86_400  # Enough to have met each weekday.
BACKFILL_STEPS = 20_000


class PromQLSettings(WebSettings, kw_only=True, frozen=True):
    queries: Annotated[dict[str, str], msgspec.Meta(min_length=1)]
    by: tuple[str, ...] = ("instance",)
    backfill: str | bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            self.backfill_seconds()
        except ValueError as error:
            raise ValueError(f"backfill {error}, or as false") from None

    def backfill_seconds(self) -> float:
        if isinstance(self.backfill, str):
            return Duration.parse(self.backfill)
        return self.backfill * min(BACKFILL_SECONDS, BACKFILL_STEPS * self.interval)


class _Series(msgspec.Struct):
    metric: dict[str, str]
    values: list[tuple[float, str]] = []
    value: tuple[float, str] | None = None


class _Matrix(msgspec.Struct, tag_field="resultType", tag="matrix"):
    result: list[_Series]


class _Vector(_Matrix, tag="vector"):
    pass


class _Scalar(msgspec.Struct, tag_field="resultType", tag="scalar"):
    result: tuple[float, str]


class _Answer(msgspec.Struct, rename="camel"):
    data: _Matrix | _Vector | _Scalar
    warnings: list[str] | None = None
    is_partial: bool = False

    def series(self) -> list[_Series]:
        return [_Series({}, value=self.data.result)] if isinstance(self.data, _Scalar) else self.data.result

    def gap(self) -> str | None:
        """Why data may be missing. Remarks on the query itself come as warnings too, and are marked."""
        warnings = [warning for warning in self.warnings or () if not warning.startswith("PromQL ")]
        return "; ".join(warnings)[:300] or ("some of its stores did not answer" if self.is_partial else None)


async def collect(settings: PromQLSettings, context: Context) -> AsyncGenerator[Sample]:
    polls = Polls(settings, context)
    async with web_client(settings, context.name) as client:
        pages = partial(Pages, client, settings, context.name, limit=TIMEOUT)
        backfill = Backfill(pages, settings.backfill_seconds(), context, polls)
        async for _ in ticks(settings.interval):
            now = time.time()
            # Not a range of one step: VictoriaMetrics leaves the last 30 seconds out of a range.
            found = await _ask(client, settings, context.name, "query", {"time": f"{now:.3f}"}, TIMEOUT)
            points: list[Point] = [
                (stream, name, values[-1][1], GAUGE) for stream, name, values in found if values
            ]
            if not points:
                raise WebError(settings, "the queries match no series")
            context.alive()
            for sample in polls.samples(backfill.live(points), now):
                yield sample
            async for sample in backfill.samples(until=now + settings.interval):
                yield sample


class Pages:
    """A range's points by time, in pages that fit the server's limits."""

    def __init__(
        self, client: httpx.AsyncClient, settings: PromQLSettings, table: str, start: float, limit: float
    ) -> None:
        self._fetch = partial(_page, client, settings, table, limit=limit)
        self._start, self._step = start, settings.interval
        self._done, self._steps, self._most = 0, FIRST_STEPS, MOST_STEPS

    def left(self, end: float) -> int:
        """Steps up to that time."""
        return max(0, math.floor((end - self._start) / self._step + 1e-6) + 1 - self._done)

    async def next(self, end: float) -> list[tuple[float, list[Point]]]:
        while True:
            steps = min(self._steps, self.left(end))
            try:
                page = await self._fetch(self._start + self._done * self._step, steps)
                break
            except WebError as error:
                if steps == 1 or error.status not in TOO_MUCH:
                    raise
                self._steps = self._most = steps // 2
        self._done += steps
        widest = max(map(len, page.values()), default=1)
        self._steps = max(1, min(self._most, PAGE_POINTS // widest))
        return sorted(page.items())


def history(settings: PromQLSettings, context: Context, start: float, end: float) -> Iterator[Sample]:
    """What `collect` would have given from `start` to `end`, in time order."""
    polls = Polls(settings, context)
    with asyncio.Runner() as runner:
        try:
            client = web_client(settings, context.name)
        except (OSError, ValueError) as error:
            raise UserError(str(error)) from error
        pages = Pages(client, settings, context.name, start, HISTORY_TIMEOUT)
        try:
            while pages.left(end):
                for moment, points in runner.run(pages.next(end)):
                    yield from polls.samples(points, moment)
        except WebError as error:
            raise UserError(str(error)) from error
        finally:
            runner.run(client.aclose())


async def _page(
    client: httpx.AsyncClient, settings: PromQLSettings, table: str, start: float, steps: int, limit: float
) -> dict[float, list[Point]]:
    """Every query's points by time."""
    step = float(settings.interval)
    span = {"start": f"{start:.3f}", "end": f"{start + (steps - 0.5) * step:.3f}", "step": f"{step:.3f}"}
    span["nocache"] = "1"  # Or VictoriaMetrics moves the steps to suit its cache, and pages would overlap.
    page: dict[float, list[Point]] = defaultdict(list)
    for stream, name, values in await _ask(client, settings, table, "query_range", span, limit):
        for moment, value in values:
            page[moment].append((stream, name, value, GAUGE))
    return page


async def _ask(
    client: httpx.AsyncClient,
    settings: PromQLSettings,
    table: str,
    endpoint: str,
    when: dict[str, str],
    limit: float,
) -> list[tuple[str, str, list[tuple[float, str]]]]:
    """Each series of every query: its stream, its name, and its values with their times."""
    url = httpx.URL(settings.url)
    url = url.copy_with(path=f"{url.path.rstrip('/')}/api/v1/{endpoint}")
    found = []
    for key, query in settings.queries.items():
        request = client.build_request("GET", url.copy_merge_params(when | {"query": query}))
        try:
            answer = msgspec.json.decode(await fetch(client, request, settings, limit), type=_Answer)
        except msgspec.DecodeError as error:
            raise WebError(settings, f"this is not the answer of a Prometheus server: {error}") from None
        if gap := answer.gap():  # A sum over half the data would be learned as a fall.
            raise WebError(settings, f"the answer to {key} is partial, and was left out: {gap}")
        # These labels seldom tell series apart, and would be in every name.
        needless = {"job", "__name__"} - {*settings.by} - ({"__name__"} if "__name__" in query else set())
        for series in answer.series():
            labels = {label: value for label, value in series.metric.items() if label not in needless}
            values = [series.value] if series.value else series.values
            found.append((*series_names(table, key, labels, settings.by), values))
    return found


source = Source(PromQLSettings, collect)

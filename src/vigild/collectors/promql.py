"""Ask a Prometheus server: poll queries, or read their history under the same names."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterator
from typing import Annotated, Literal

import httpx
import msgspec

from vigild.collectors.kinds import GAUGE
from vigild.collectors.protocol import Context, Sample, Source
from vigild.collectors.series import Point, Polls, series_names
from vigild.collectors.ticker import ticks
from vigild.collectors.web import WebError, WebSettings, fetch, web_client
from vigild.errors import UserError

TIMEOUT = 9
HISTORY_TIMEOUT = 150
# A server refuses more than 11,000 steps. Pages shrink with the number of series, to bound memory.
FIRST_STEPS = 100
MOST_STEPS = 10_000
PAGE_POINTS = 100_000
TOO_MUCH = (413, 422, 503)


class PromQLSettings(WebSettings, kw_only=True, frozen=True):
    queries: Annotated[dict[str, str], msgspec.Meta(min_length=1)]
    by: tuple[str, ...] = ("instance",)


class _Series(msgspec.Struct):
    metric: dict[str, str]
    values: list[tuple[float, str]] = []


class _Data(msgspec.Struct, rename="camel"):
    result_type: Literal["matrix"]
    result: list[_Series]


class _Answer(msgspec.Struct):
    data: _Data


async def collect(settings: PromQLSettings, context: Context) -> AsyncGenerator[Sample, None]:
    polls = Polls(settings, context)
    async with web_client(settings, context.name) as client:
        async for _ in ticks(settings.interval):
            page = await _page(client, settings, context.name, time.time(), 1, TIMEOUT)
            context.alive()
            for moment, points in page.items():
                for sample in polls.samples(points, moment):
                    yield sample


def history(settings: PromQLSettings, context: Context, start: float, end: float) -> Iterator[Sample]:
    """What `collect` would have given from `start` to `end`, in time order."""
    polls = Polls(settings, context)
    total = int((end - start) / settings.interval + 1e-6) + 1
    done, steps, most = 0, FIRST_STEPS, MOST_STEPS
    with asyncio.Runner() as runner:
        try:
            client = web_client(settings, context.name)
        except (OSError, ValueError) as error:
            raise UserError(str(error)) from error
        try:
            while done < total:
                steps, first = min(steps, total - done), start + done * settings.interval
                try:
                    page = runner.run(_page(client, settings, context.name, first, steps, HISTORY_TIMEOUT))
                except WebError as error:
                    if steps == 1 or error.status not in TOO_MUCH:
                        raise UserError(str(error)) from error
                    steps = most = steps // 2
                    continue
                for moment in sorted(page):
                    yield from polls.samples(page[moment], moment)
                done += steps
                widest = max(map(len, page.values()), default=1)
                steps = max(1, min(most, PAGE_POINTS // widest))
        finally:
            runner.run(client.aclose())


async def _page(
    client: httpx.AsyncClient, settings: PromQLSettings, table: str, start: float, steps: int, limit: float
) -> dict[float, list[Point]]:
    """Every query's points by time. A poll is a range of one step, so that it cannot differ from history."""
    step = float(settings.interval)
    span = {"start": f"{start:.3f}", "end": f"{start + (steps - 0.5) * step:.3f}", "step": f"{step:.3f}"}
    url = httpx.URL(settings.url)
    url = url.copy_with(path=url.path.rstrip("/") + "/api/v1/query_range")
    page: dict[float, list[Point]] = defaultdict(list)
    for key, query in settings.queries.items():
        request = client.build_request("GET", url.copy_merge_params(span | {"query": query}))
        try:
            answer = msgspec.json.decode(await fetch(client, request, settings, limit), type=_Answer)
        except msgspec.DecodeError as error:
            raise WebError(settings, f"this is not the answer of a Prometheus server: {error}") from None
        # These labels seldom tell series apart, and would be in every name.
        needless = {"job", "__name__"} - {*settings.by} - ({"__name__"} if "__name__" in query else set())
        for series in answer.data.result:
            labels = {label: value for label, value in series.metric.items() if label not in needless}
            stream, name = series_names(table, key, labels, settings.by)
            for moment, value in series.values:
                page[moment].append((stream, name, value, GAUGE))
    return page


source = Source(PromQLSettings, collect)

"""Scrape a Prometheus exporter."""

import asyncio
import re
import time
from collections.abc import AsyncGenerator, Iterator, Mapping
from functools import lru_cache

import msgspec

from vigild.collectors.kinds import CLOCK, COUNTER, GAUGE, IDENTIFIER
from vigild.collectors.protocol import Context, Sample, Source
from vigild.collectors.readings import BadInputError
from vigild.collectors.series import Point, Polls, series_names
from vigild.collectors.ticker import ticks
from vigild.collectors.web import WebError, WebSettings, fetch, web_client

TIMEOUT = 9
MAX_LINE = 4096
# What exporters say about themselves.
HOUSEKEEPING = ("go_*", "python_*", "promhttp_*", "node_scrape_collector_*")
LABEL = re.compile(r'\s*+(\w++)\s*+=\s*+"((?:[^"\\]++|\\.)*+)"\s*+,?\s*+')
LINE = re.compile(
    rf"([a-zA-Z_:][\w:]*+)\s*+(?:\{{((?>{LABEL.pattern})*+)\}})?\s*+(?P<value>\S++)(?:\s++\S++)?"
)
CLOCKS = re.compile(r"(_created|_timestamp|_timestamp_seconds|_(boot|start)_time_seconds|uptime(_seconds)?)$")
# node_exporter gives the kernel's counters no type.
UNTYPED_COUNTERS = re.compile(r"node_netstat_(?!.*(CurrEstab|Forwarding))|node_vmstat_(pg|pswp|oom_kill)")


class ScrapeSettings(WebSettings, kw_only=True, frozen=True):
    by: tuple[str, ...] = ()


def parse_page(page: str, table: str, by: tuple[str, ...]) -> Iterator[Point | BadInputError]:
    """Read the text format a line at a time, so that a bad line costs only itself."""
    types: dict[str, str] = {}
    for line in filter(None, map(str.strip, page.split("\n"))):
        if line[0] == "#":
            if len(words := line.split(maxsplit=4)) == 4 and words[1] == "TYPE":
                types[words[2]] = words[3]
            continue
        if len(line) > MAX_LINE:
            yield BadInputError("too_large", f"a line is longer than {MAX_LINE:,} characters: {line[:80]!r}")
            continue
        try:
            if not (match := LINE.fullmatch(line)):
                raise ValueError
            stream, name = _names(table, match[1], match[2] or "", by)
            yield stream, name, float(match["value"]), _kind(match[1], types)
        except ValueError:
            yield BadInputError("malformed", f"not a metric: {line[:80]!r}")


@lru_cache(maxsize=8192)
def _names(table: str, metric: str, text: str, by: tuple[str, ...]) -> tuple[str, str]:
    labels = {key: re.sub(r"\\(.)", _unescape, value) for key, value in LABEL.findall(text)}
    return series_names(table, metric, labels, by)


def _unescape(match: re.Match[str]) -> str:
    return "\n" if match[1] == "n" else match[1]


def _kind(metric: str, types: Mapping[str, str]) -> str | None:
    family, _, suffix = metric.rpartition("_")
    if CLOCKS.search(metric):
        return CLOCK
    if suffix == "info":
        return IDENTIFIER
    if UNTYPED_COUNTERS.match(metric):
        return COUNTER
    declared = types.get(metric) or types.get(family, "untyped")
    if declared in ("histogram", "summary") and metric not in types:
        return {"bucket": "a histogram bucket", "sum": COUNTER, "count": COUNTER}.get(suffix)
    if metric not in types and suffix != "total":
        return None
    return {"counter": COUNTER, "gauge": GAUGE, "summary": GAUGE}.get(declared)


async def collect(settings: ScrapeSettings, context: Context) -> AsyncGenerator[Sample, None]:
    if not settings.include:
        settings = msgspec.structs.replace(settings, exclude=settings.exclude + HOUSEKEEPING)
    polls = Polls(settings, context)
    async with web_client(settings, context.name) as client:
        async for _ in ticks(settings.interval):
            request = client.build_request(
                "GET", settings.url, headers={"Accept": "text/plain;version=0.0.4"}
            )
            now = time.time()
            page = (await fetch(client, request, settings, TIMEOUT)).decode(errors="replace")
            if page.lstrip().startswith("<"):
                raise WebError(settings, "this is a web page, not metrics: does the url end in /metrics?")
            context.alive()
            points = []
            for count, point in enumerate(parse_page(page, context.name, settings.by), 1):
                if isinstance(point, BadInputError):
                    context.dropped(point.reason, str(point))
                elif polls.wants(point[0], point[1]):
                    points.append(point)
                if count % 500 == 0:
                    await asyncio.sleep(0)
            for sample in polls.samples(points, now):
                yield sample


source = Source(ScrapeSettings, collect)

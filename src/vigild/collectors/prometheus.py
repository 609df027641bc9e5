"""Scrape a Prometheus exporter."""

import asyncio
import re
import time
from collections.abc import AsyncGenerator, Iterator
from functools import partial
from pathlib import Path
from typing import Literal, Self
from urllib.parse import urlencode, urlsplit, urlunsplit

import msgspec
from prometheus_client.parser import text_string_to_metric_families

from vigild.collectors.protocol import Context, Sample, Source
from vigild.collectors.shared.fields.kinds import CLOCK, COUNTER, GAUGE, IDENTIFIER
from vigild.collectors.shared.polling.discovery import Target
from vigild.collectors.shared.polling.series import Point, Polls, series_names
from vigild.collectors.shared.polling.targets import Targets, check_targets
from vigild.collectors.shared.polling.web import WebError, WebSettings, check_url, fetch, web_client
from vigild.collectors.shared.readings import BadInputError, plausible_time
from vigild.collectors.ticker import ticks

TIMEOUT = 9
PARAMETER = "__param_"
MAX_LINE = 4096
# What exporters say about themselves.
HOUSEKEEPING = ("go_*", "python_*", "promhttp_*", "node_scrape_collector_*")
CLOCKS = re.compile(r"(_timestamp|_timestamp_seconds|_(boot|start)_time_seconds|uptime(_seconds)?)$")
# node_exporter gives the kernel's counters no type.
UNTYPED_COUNTERS = re.compile(r"node_netstat_(?!.*(CurrEstab|Forwarding))|node_vmstat_(pg|pswp|oom_kill)")


class ScrapeSettings(WebSettings, kw_only=True, frozen=True):
    url: str = ""
    urls: tuple[str, ...] = ()
    file_sd: tuple[Path, ...] = ()
    scheme: Literal["http", "https"] = "http"
    path: str = "/metrics"
    by: tuple[str, ...] = ()

    def check_urls(self) -> None:
        check_targets("url", self.url, self.urls, self.file_sd)
        for address in self.urls:
            check_url(self._url_of(Target(address)))
        if self.url:
            check_url(self.url)

    def _url_of(self, target: Target) -> str:
        if "://" in target.address:
            return target.address
        labels = {"__scheme__": self.scheme, "__metrics_path__": self.path} | target.labels
        query = {
            key.removeprefix(PARAMETER): value for key, value in labels.items() if key.startswith(PARAMETER)
        }
        parts = labels["__scheme__"], target.address, labels["__metrics_path__"], urlencode(query), ""
        return urlunsplit(parts)

    def single(self, target: Target) -> tuple[str, Self]:
        """A target is named by its address, and its path if that is an unusual one."""
        check_url(url := self._url_of(target))
        parts = urlsplit(url)
        name = parts.netloc + ("" if parts.path == self.path else parts.path.rstrip("/"))
        return target.labels.get("instance", name), msgspec.structs.replace(
            self, url=url, urls=(), file_sd=()
        )


class Types:
    """What a page has declared so far."""

    def __init__(self) -> None:
        self._counters: set[str] = (
            set()
        )  # Apart, since they come without `_total`, and a gauge may be named so.
        self._others: dict[str, str] = {}

    def declare(self, family: str, declared: str) -> None:
        if declared == "counter":
            self._counters.add(family)
        else:
            self._others[family] = declared

    def kind(self, metric: str, value: float) -> str | None:
        family, _, suffix = metric.rpartition("_")
        if CLOCKS.search(metric):
            return CLOCK
        if suffix == "info":
            return IDENTIFIER
        declared = self._others.get(metric)
        if UNTYPED_COUNTERS.match(metric) or (
            not declared and metric.removesuffix("_total") in self._counters
        ):
            return COUNTER
        if suffix == "created" and plausible_time(value, time.time()):  # Not so `threads_created`.
            return CLOCK
        if not declared and self._others.get(family) in ("histogram", "summary"):
            return {"bucket": "a histogram bucket", "sum": COUNTER, "count": COUNTER}.get(suffix)
        return GAUGE if declared in ("gauge", "summary") else None


def parse_page(page: str, table: str, by: tuple[str, ...]) -> Iterator[Point | BadInputError]:
    """The library is given a line at a time, so that a bad one costs only itself and no series is renamed."""
    types = Types()
    for line in filter(None, map(str.strip, page.split("\n"))):
        if line[0] == "#" and not line[1:].lstrip().startswith("TYPE"):
            continue
        if len(line) > MAX_LINE:
            yield BadInputError("too_large", f"a line is longer than {MAX_LINE:,} characters: {line[:80]!r}")
            continue
        try:
            families = list(text_string_to_metric_families(line))
        except ValueError, IndexError, OverflowError:
            yield BadInputError("malformed", f"not a metric: {line[:80]!r}")
            continue
        for family in families:
            if not family.samples:
                types.declare(family.name, family.type)
            for series in family.samples:
                stream, name = series_names(table, series.name, series.labels, by)
                yield stream, name, series.value, types.kind(series.name, series.value)


def collect(settings: ScrapeSettings, context: Context) -> AsyncGenerator[Sample]:
    scrape = partial(_scrape, context.name)
    if settings.url:
        return scrape(settings, context)
    return Targets(scrape, settings.single, context, settings.interval).samples(
        settings.urls, settings.file_sd
    )


async def _scrape(table: str, settings: ScrapeSettings, context: Context) -> AsyncGenerator[Sample]:
    if not settings.include:
        settings = msgspec.structs.replace(settings, exclude=settings.exclude + HOUSEKEEPING)
    polls = Polls(settings, context)
    async with web_client(settings, table) as client:
        async for _ in ticks(settings.interval):
            request = client.build_request(
                "GET", settings.url, headers={"Accept": "text/plain;version=0.0.4"}
            )
            now = time.time()
            page = (await fetch(client, request, settings, TIMEOUT)).decode(errors="replace")
            if page.lstrip().startswith("<"):
                raise WebError(settings, "this is a web page, not metrics: does the url end in /metrics?")
            points = []
            for count, point in enumerate(parse_page(page, context.name, settings.by), 1):
                if isinstance(point, BadInputError):
                    context.dropped(point.reason, str(point))
                elif polls.wants(point[0], point[1]):
                    points.append(point)
                if count % 100 == 0:
                    await asyncio.sleep(0)
            if not points:
                raise WebError(settings, "the page has no series, or none that include and exclude leave")
            context.alive()
            for sample in polls.samples(points, now):
                yield sample


source = Source(ScrapeSettings, collect)

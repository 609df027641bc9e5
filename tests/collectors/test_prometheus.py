"""Scraping node_exporter, and asking Prometheus."""

import asyncio
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.collectors.support import NOW, collecting, opened, survey, table, until
from vigild.collectors import promql, web
from vigild.collectors.prometheus import parse_page
from vigild.collectors.readings import BadInputError
from vigild.collectors.series import Polls
from vigild.errors import UserError

PAGE = r"""
# HELP jobs_total Jobs done.
# TYPE jobs_total counter
jobs_total{{queue="a \"b\", c}}",host="x"}} {total}
# TYPE wait_seconds histogram
wait_seconds_bucket{{le="+Inf"}} {total}
wait_seconds_count {total} 1790000000000
# TYPE size summary
size{{quantile="0.5"}} 7
size_sum {total}
# TYPE workers gauge
workers 4
workers_idle NaN
workers{{oops 3
build_info{{version="1"}} 1
backup_timestamp_seconds 1.7e9
"""


async def first(settings):
    async with opened(settings) as samples:
        return await anext(samples)


def test_a_page_gives_gauges_and_rates_and_a_bad_line_costs_only_itself():
    polls = Polls(table("prometheus", url="http://a"), context := survey())
    for time, total in [(NOW, 10), (NOW + 5, 20)]:
        parsed = list(parse_page(PAGE.format(total=total), "s", ()))
        points = [point for point in parsed if not isinstance(point, BadInputError)]
        (sample,) = polls.samples(points, time)
    assert sample.values == {
        r'jobs_total_rate{host="x",queue="a \"b\", c}"}': 2,
        "wait_seconds_count_rate": 2,
        'size{quantile="0.5"}': 7,
        "size_sum_rate": 2,
        "workers": 4,
    }
    assert len(parsed) - len(points) == 1
    assert context.drops == {"not_finite": 2}


def test_an_overlong_line_is_refused():
    refused, point = parse_page(f'a{{b="{"c" * 5000}"}} 1\nd 2', "s", ())
    assert (refused.reason, point) == ("too_large", ("s", "d", 2, None))


async def test_node_exporter_needs_no_selection(exporter):
    async with collecting(
        table("prometheus", url=exporter, interval="200ms"), context := survey()
    ) as samples:
        await until(lambda: samples and "node_forks_total_rate" in samples[-1].values)
    expected = {"node_load1", "node_netstat_Tcp_RetransSegs_rate", "node_netstat_Tcp_CurrEstab"}
    assert expected <= samples[-1].values.keys()
    assert not any(name.startswith("go_") for name in samples[-1].values)
    assert (
        context.unused["s"]["node_time_seconds"] == context.unused["s"]["node_boot_time_seconds"] == "a clock"
    )


async def test_series_are_selected_by_pattern_and_split_by_label(exporter):
    keys = {"include": ['node_cpu_seconds_total{mode="idle"}'], "by": ["cpu"], "interval": "200ms"}
    sample = await first(table("prometheus", url=exporter, **keys))
    assert sample.stream == "s/0"
    assert [*sample.values] == ['node_cpu_seconds_total_rate{mode="idle"}']


async def test_a_web_page_is_not_taken_for_metrics(exporter):
    with pytest.raises(ConnectionError, match="/metrics"):
        await first(table("prometheus", url=exporter.removesuffix("metrics")))


async def test_an_answer_past_the_limit_is_refused(exporter, monkeypatch):
    monkeypatch.setattr(web, "MAX_BODY", 1000)
    with pytest.raises(ConnectionError, match="larger than"):
        await first(table("prometheus", url=exporter))


@pytest.mark.parametrize(
    ("keys", "header"),
    [(["token_file"], "Bearer sesame"), (["username", "password_file"], "Basic bWU6c2VzYW1l")],
)
async def test_credentials_come_from_files(tmp_path, keys, header):
    class Guarded(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.headers["Authorization"] == header else 401)
            self.end_headers()
            self.wfile.write(b"open 1\n")

    (tmp_path / "secret").write_text("sesame\n")
    keys = {key: "me" if key == "username" else str(tmp_path / "secret") for key in keys}
    with HTTPServer(("127.0.0.1", 0), Guarded) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        sample = await first(table("prometheus", url=f"http://127.0.0.1:{server.server_port}", **keys))
    assert sample.values == {"open": 1}


def test_a_password_in_the_url_is_refused_without_being_repeated():
    with pytest.raises(ValueError, match="password_file") as raised:
        table("prometheus", url="http://me:sesame@host/metrics")
    assert "sesame" not in str(raised.value)


def asking(server, **keys):
    return table("promql", **{"url": server, "queries": {"depth": "last_over_time(depth[1h])"}} | keys)


def test_history_is_read_past_the_servers_point_limit_without_gap_or_overlap(server, past):
    settings = asking(server, interval="1s", queries={"depth": 'depth{instance="a:1"}'})
    samples = list(promql.history(settings, survey(), past, past + 12_000))
    assert [sample.time - past for sample in samples] == list(range(12_001))
    assert [sample.values['depth{queue="mail"}'] for sample in samples] == [n // 60 for n in range(12_001)]


def test_pages_shrink_when_an_answer_is_too_large(server, past, monkeypatch):
    monkeypatch.setattr(web, "MAX_BODY", 2000)
    samples = list(promql.history(asking(server, interval="1m"), survey(), past, past + 60 * 199))
    assert len({(sample.stream, sample.time) for sample in samples}) == len(samples) == 400


def test_history_and_polls_give_the_same_names(server, past):
    async def poll():
        async with opened(settings) as samples:
            return [await anext(samples), await anext(samples)]

    settings = asking(server)
    for samples in (asyncio.run(poll()), promql.history(settings, survey(), past, past)):
        names = [(sample.stream, *sample.values) for sample in samples]
        assert names == [("s/a:1", 'depth{queue="mail"}'), ("s/b:1", 'depth{queue="mail"}')]


def test_a_bad_query_shows_the_servers_reason(server, past):
    with pytest.raises(UserError, match="parse error"):
        list(promql.history(asking(server, queries={"q": "rate(("}), survey(), past, past + 60))


def test_series_that_would_share_a_name_are_counted(server, past):
    query = 'vector(1) or label_replace(vector(2), "job", "other", "", "")'
    list(promql.history(asking(server, queries={"q": query}), context := survey(), past, past))
    assert context.drops == {"repeated": 1}

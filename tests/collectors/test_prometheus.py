"""Scraping node_exporter, and asking Prometheus."""

import asyncio
import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.collectors.support import NOW, collecting, opened, survey, table, until
from tests.servers import free_port, running, wait_for
from vigild.collectors import promql
from vigild.collectors.prometheus import parse_page
from vigild.collectors.shared.polling import web
from vigild.collectors.shared.polling.series import Polls
from vigild.collectors.shared.readings import BadInputError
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


@contextmanager
def answering(body, required=None):
    """The URL of a server that gives one answer, if the request has the `required` headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            admitted = all(self.headers[name] == value for name, value in (required or {}).items())
            self.send_response(200 if admitted else 401)
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"


def test_a_page_gives_gauges_and_rates_and_a_bad_line_costs_only_itself():
    polls = Polls(table("prometheus", url="http://a"), context := survey())
    for moment, total in [(NOW, 10), (NOW + 5, 20)]:
        parsed = list(parse_page(PAGE.format(total=total), "s", ()))
        points = [point for point in parsed if not isinstance(point, BadInputError)]
        (sample,) = polls.samples(points, moment)
    assert sample.values == {
        r'jobs_total_rate{host="x",queue="a \"b\", c}"}': 2,
        "wait_seconds_count_rate": 2,
        'size{quantile="0.5"}': 7,
        "size_sum_rate": 2,
        "workers": 4,
    }
    assert len(parsed) - len(points) == 1
    assert context.drops == {"not_finite": 2}


def test_names_are_kept_and_quoted_names_and_exemplars_parse():
    page = """
        # TYPE "http.requests" counter
        {"http.requests", "größe"="x"} 1
        # TYPE bytes gauge
        # TYPE bytes_total counter
        bytes 2
        bytes_total 3 # {trace_id="a b"} 0.5 1790000000.5
        # TYPE jobs counter
        jobs_total{tag="# {}"} 4 1790000000 # {trace_id="c"} 1
    """
    assert [point[1:] for point in parse_page(page, "s", ())] == [
        ('http.requests{größe="x"}', 1, "counter"),
        ("bytes", 2, "gauge"),
        ("bytes_total", 3, "counter"),
        ('jobs_total{tag="# {}"}', 4, "counter"),
    ]


@pytest.mark.parametrize(
    ("declared", "value", "kind"),
    [
        ("gauge", 1.7e9, "a clock"),
        ("untyped", 1.7e12, "a clock"),
        ("gauge", 12, "gauge"),
        ("untyped", 4000, None),
        ("counter", 1.7e9, "counter"),
    ],
)
def test_only_a_time_of_creation_is_a_clock(declared, value, kind):
    [point] = parse_page(f"# TYPE threads_created {declared}\nthreads_created {value}", "s", ())
    assert point[3] == kind


@given(st.lists(st.sampled_from(["a", " ", "{", "}", '"', "=", ",", "\\", "#", "# TYPE ", "1", "9" * 400])))
def test_no_line_costs_another(pieces):
    assert list(parse_page("".join(pieces) + "\nlast 1", "s", ()))[-1][:3] == ("s", "last", 1)


async def test_a_page_or_a_query_without_series_is_a_failure(exporter, server):
    with pytest.raises(ConnectionError, match="no series"):
        await first(table("prometheus", url=exporter, include=["absent"]))
    with pytest.raises(ConnectionError, match="no series"):
        await first(asking(server, queries={"q": "absent_series"}))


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
    (tmp_path / "secret").write_text("sesame\n")
    keys = {key: "me" if key == "username" else str(tmp_path / "secret") for key in keys}
    with answering("open 1\n", {"Authorization": header}) as url:
        sample = await first(table("prometheus", url=url, **keys))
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


async def test_a_scalar_is_a_feature(server):
    assert (await first(asking(server, queries={"q": "1 + 2"}))).values == {"q": 3}


def answer(**further):
    data = {"resultType": "vector", "result": [{"metric": {}, "value": [NOW, "5"]}]}
    return json.dumps({"status": "success", "data": data, **further})


@pytest.mark.parametrize("mark", [{"isPartial": True}, {"warnings": ["store 2 is down"]}])
def test_a_partial_answer_is_not_learned(mark):
    with answering(answer(**mark)) as url, pytest.raises(ConnectionError, match="partial"):
        asyncio.run(first(asking(url)))
    with answering(answer(**mark)) as url, pytest.raises(UserError, match="partial"):
        list(promql.history(asking(url), survey(), NOW, NOW))


async def test_a_tenants_header_is_sent_and_a_remark_on_the_query_is_no_gap():
    tenant, remark = {"X-Scope-OrgID": "plant"}, "PromQL info: metric might not be a counter"
    with answering(answer(isPartial=False, warnings=[remark]), tenant) as url:
        assert (await first(asking(url, headers=tenant))).values == {"depth": 5}


@pytest.mark.parametrize(
    "headers", [{"authorization": "sesame"}, {"X-Key": "sesame\r\nA: b"}, {"a b": "sesame"}]
)
def test_a_bad_header_is_refused_without_being_repeated(headers):
    with pytest.raises(ValueError, match="header") as raised:
        asking("http://127.0.0.1", headers=headers)
    assert "sesame" not in str(raised.value)


def test_victoria_metrics_gives_polls_and_history_at_the_default_interval(tmp_path):
    port, now = free_port(), int(time.time())
    url, start = f"http://127.0.0.1:{port}", now - 7207
    command = "victoria-metrics", f"-httpListenAddr=127.0.0.1:{port}", f"-storageDataPath={tmp_path}"
    with running(*command, "-loggerLevel=ERROR", port=port), httpx.Client(trust_env=False) as client:
        lines = "".join(f'depth{{instance="a"}} 4 {moment}000\n' for moment in range(start, now, 15))
        client.post(f"{url}/api/v1/import/prometheus", content=lines).raise_for_status()
        client.get(f"{url}/internal/force_flush")
        wait_for(lambda: client.get(f"{url}/api/v1/query?query=depth&nocache=1").json()["data"]["result"])
        settings = asking(url, queries={"depth": "depth"})
        live = asyncio.run(asyncio.wait_for(first(settings), 10))
        history = list(promql.history(settings, survey(), start, start + 6000))
    assert (live.stream, live.values) == ("s/a", {"depth": 4})
    assert [sample.time - start for sample in history] == list(range(0, 6001, 15))

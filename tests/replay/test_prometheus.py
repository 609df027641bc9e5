import subprocess
import time
from pathlib import Path

import httpx
import numpy as np
import pytest

from tests.daemons import daemon
from tests.servers import free_port, prometheus, wait_for
from vigild.errors import UserError

POINTS = 12_000  # More than a server gives for one query.
FAULT = 9000
START = int(time.time()) // 7200 * 7200 - 4 * 7200
RANGE = ("--since", time.strftime("%FT%TZ", time.gmtime(START)))
RANGE += ("--until", time.strftime("%FT%TZ", time.gmtime(START + POINTS - 1)))


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder, port, lines = tmp_path_factory.mktemp("prometheus"), free_port(), []
    for host in ("web1", "web2"):
        load = np.random.default_rng(0).uniform(1, 2, POINTS)
        load[FAULT : FAULT + 60] += 50 * (host == "web2")
        lines += [f'load{{instance="{host}"}} {value} {START + i}\n' for i, value in enumerate(load)]
    (folder / "history").write_text("".join(lines) + "# EOF\n")
    subprocess.run(
        ["promtool", "tsdb", "create-blocks-from", "openmetrics", "history", "tsdb"], cwd=folder, check=True
    )
    with prometheus(folder, port, "{}"):
        wait_for(lambda: httpx.get(f"http://127.0.0.1:{port}/-/ready", trust_env=False).is_success)
        yield f"http://127.0.0.1:{port}"


def test_a_long_range_is_replayed_as_a_stream_for_each_instance(replay, url):
    rows = replay(url, "--query", 'load{instance=~"web.*"}', "--step", "1s", *RANGE)
    streams = {stream["stream"]: stream["samples"] for stream in replay.summary["streams"]}
    assert streams == {"replay/web1": POINTS, "replay/web2": POINTS}
    assert rows[0]["timestamp"] == RANGE[1]
    during = {row["stream"] for row in rows[2 * FAULT : 2 * (FAULT + 60)] if row["alert"]}
    assert during == {"replay/web2"}


def test_a_daemon_starts_with_the_history_of_its_configured_queries(replay, url):
    settings = f'[streams.fleet]\nsource = "promql"\nurl = "{url}"\ninterval = "10s"\nqueries.busy = "load"\n'
    Path("c.toml").write_text(settings)
    replay("--config", "c.toml", "--state", "state", *RANGE)
    assert replay.summary["streams"][0]["features"] == ["busy"]
    with daemon(replay.folder, settings) as running:
        assert running.metric("vigild_warming_up", stream="fleet/web1") == 0


def test_a_running_daemon_learns_a_new_streams_history_and_pages_nobody_for_it(tmp_path, url):
    query = 'queries.busy = "last_over_time(load[9h])"'  # So that it still gives a series now.
    with daemon(
        tmp_path, f'[streams.fleet]\nsource = "promql"\nurl = "{url}"\ninterval = "5s"\n{query}'
    ) as running:
        wait_for(lambda: (running.metric("vigild_samples_total", stream="fleet/web2") or 0) > POINTS / 5)
        assert running.metric("vigild_warming_up") == 0
        assert running.metric("vigild_categories", stream="fleet/web2") > 1
        assert not running.log("alert")


@pytest.mark.parametrize(
    ("query", "cause"), [("absent_metric", "return nothing"), ("x=load{", "parse error")]
)
def test_a_useless_query_is_refused_with_the_cause(replay, url, query, cause):
    with pytest.raises(UserError, match=cause):
        replay(url, "--query", query, "--since", "1d")

"""What every source promises, each against its real server."""

import asyncio
import gc
import math
import socket
import subprocess
import sys
import time

import psutil
import pytest

from tests.collectors.support import collecting, opened, publish, survey, table, until
from tests.jetstream import send
from tests.servers import free_port
from vigild.collectors.protocol import MAX_FEATURES
from vigild.collectors.registry import BUILT_IN

FAST = {"interval": "50ms"}


@pytest.fixture(params=[source for source in BUILT_IN if source != "vigild"])  # That one gives no samples.
def working(request, tmp_path):
    """Settings, a context, and a function that makes the source say something."""
    source, port, feed = request.param, None, lambda: None
    messages = [{"a": 1, "b": count + 0.5} for count in range(3)]
    match source:
        case "host":
            keys = FAST
        case "mqtt":
            port, keys = request.getfixturevalue("broker"), {"topic": "lab/+"}
            feed = lambda: publish(port, *[("lab/x", message) for message in messages])  # noqa: E731
        case "nats":
            server = request.getfixturevalue("nats")
            keys = {"url": f"nats://127.0.0.1:{server}", "subject": "sensors.*"}
            feed = lambda: send(server, *[("sensors.x", message) for message in messages])  # noqa: E731
        case "pipe":
            keys = {"path": str(tmp_path / "lines")}
            (tmp_path / "lines").write_text('{"a": 1}\n{"a": 2}\n{"a": 3}\n')
        case "prometheus":
            keys = FAST | {"url": request.getfixturevalue("exporter")}
        case "promql":
            keys = FAST | {"url": request.getfixturevalue("server"), "queries": {"one": "vector(1)"}}
        case "snmp":
            keys = FAST | {
                "host": "127.0.0.1",
                "port": request.getfixturevalue("agent"),
                "interfaces": ["lo"],
            }
    return table(source, **keys), survey(port), feed


async def test_samples_are_finite_timely_named_after_the_table_and_their_own(working):
    settings, context, feed = working
    started = time.time()
    async with collecting(settings, context) as samples:
        feed()
        await until(lambda: len(samples) >= 3)

    assert not context.drops
    assert len({id(sample.values) for sample in samples}) == len(samples)
    assert [sample.time for sample in samples] == sorted(sample.time for sample in samples)
    for sample in samples:
        assert sample.stream.partition("/")[0] == "s"
        assert started - 1 <= sample.time <= time.time() + 1
        assert 0 < len(sample.values) <= MAX_FEATURES
        assert all(type(value) is float and math.isfinite(value) for value in sample.values.values())


async def test_a_cancelled_collector_leaves_no_task_or_descriptor_and_can_start_again(working):
    settings, context, feed = working
    counts = []
    for _ in range(2):
        context.notes.clear()
        async with collecting(settings, context) as samples:
            feed()
            await until(lambda: samples)
        await until(lambda: len(asyncio.all_tasks()) == 1)
        gc.collect()
        counts.append(psutil.Process().num_fds())
    assert counts[1] <= counts[0]


@pytest.mark.parametrize("source", BUILT_IN)
def test_a_misspelt_key_is_refused(source):
    with pytest.raises(ValueError, match="intervall"):
        table(source, intervall="1s")


@pytest.mark.parametrize("source", sorted({*BUILT_IN} - {"host"}))
async def test_an_unreachable_source_raises_and_claims_no_health(source, tmp_path, monkeypatch):
    monkeypatch.setattr("vigild.collectors.snmp.TIMEOUT", 0.05)
    port = free_port(socket.SOCK_DGRAM if source == "snmp" else socket.SOCK_STREAM)
    keys = {
        "mqtt": {"topic": "#"},
        "nats": {"url": f"nats://127.0.0.1:{port}", "subject": "a"},
        "pipe": {"path": str(tmp_path / str(port))},
        "prometheus": {"url": f"http://127.0.0.1:{port}/metrics"},
        "promql": {"url": f"http://127.0.0.1:{port}", "queries": {"up": "up"}},
        "snmp": {"host": "127.0.0.1", "port": port},
        "vigild": {},
    }
    context = survey(port)
    async with opened(table(source, **keys[source]), context) as samples:
        with pytest.raises(OSError, match=str(port)):
            await anext(samples)
    assert not context.reached


def test_finding_one_source_imports_no_library_of_another():
    code = "import sys, vigild.collectors.registry as r; r.find_source('pipe'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "vigild.collectors.pipe" in loaded.split()
    assert not {"httpx", "aiomqtt", "gufo", "nats", "psutil"} & {*loaded.split()}

"""Clock steps, a hung collector, a silent stream and slow HTTP clients."""

import asyncio
import os
import random
import socket
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import pytest

from tests.daemons import PIPED, alerts_in, daemon, publishing, subscriber, usual
from tests.servers import wait_for
from vigild.collectors.protocol import Sample, Source
from vigild.config.settings import Settings
from vigild.config.stream import Duration, StreamSettings
from vigild.daemon.core import Daemon
from vigild.daemon.http import MAX_CONNECTIONS, PATIENCE, application
from vigild.daemon.store import Store
from vigild.daemon.upkeep import keep_up
from vigild.daemon.workers import Workers

LONG = [pytest.mark.long, pytest.mark.timeout(600)]


@pytest.mark.parametrize("steps", [2, pytest.param(40, marks=LONG)])
def test_clock_steps_raise_no_alert_and_stop_nothing(tmp_path, steps):
    rng, clock = random.Random(1), tmp_path / "clock"
    clock.write_text("0")
    wrapper = [sys.executable, Path(__file__).with_name("stepped_clock.py"), clock]
    host = '[streams.host]\nsource = "host"\ninterval = "100ms"\nwarmup = 1_000_000\n'
    with daemon(tmp_path, PIPED + host, wrapper=wrapper) as d:

        def send(samples):
            before = d.metric("vigild_samples_total", stream="s") or 0
            d.send(*samples)
            wait_for(lambda: d.metric("vigild_samples_total", stream="s") == before + len(samples))

        send(usual(300))
        for step in range(steps):
            (tmp_path / "next").write_text(str((-1) ** step * rng.uniform(3600, 30 * 86400)))
            (tmp_path / "next").rename(clock)
            polled = wait_for(lambda: d.metric("vigild_samples_total", stream="host"))
            while (
                d.metric("vigild_samples_total", stream="host") < polled + 12
            ):  # More than one round of upkeep.
                send(usual(20))
        assert d.raised() == []
        assert d.metric("vigild_collector_failures_total") == d.metric("vigild_dropped_samples_total") == 0
        send([{"a": 900.0, "b": 20.0}] * 30)
        assert d.metric("vigild_new_categories_total")


class Polling(StreamSettings, kw_only=True, frozen=True):
    interval: Duration = Duration(0.01)


async def until(condition, seconds=100):
    async with asyncio.timeout(seconds):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@pytest.mark.parametrize("hurried", [True, pytest.param(False, marks=LONG)])
async def test_a_hung_collector_is_restarted_and_its_stream_raises_no_data(tmp_path, monkeypatch, hurried):
    if hurried:
        monkeypatch.setattr("vigild.daemon.supervisor.HUNG_SECONDS", 0.2)
        monkeypatch.setattr("vigild.daemon.upkeep.ROUND", 0.05)
    hanging = set()

    async def collect(_, context):
        for values in usual(100_000):
            if context.name in hanging:
                await asyncio.Event().wait()
            yield Sample(context.name, time.time(), values)
            await asyncio.sleep(0.001)

    tables = {name: Polling(source="test", warmup=100) for name in ("sick", "well")}
    with Store(tmp_path, create=True, running=True) as store:
        core = Daemon(Settings(state_dir=tmp_path, streams=tables), store)
        workers, upkeep = (
            Workers(core, {"test": Source(Polling, collect)}),
            asyncio.create_task(keep_up(core)),
        )
        await workers.adjust()
        await until(lambda: "sick" in core.streams and core.streams["sick"].samples > 150)
        hanging.add("sick")
        sick, well = core.streams["sick"], core.streams["well"]
        await until(lambda: core.collectors["sick"].failures)
        assert (core.collectors["sick"].up, core.collectors["sick"].problem[:4]) == (False, "hung")
        seen = well.samples
        await until(lambda: well.samples > seen)

        if hurried:
            sick.seen -= 3600
        await until(lambda: sick.counts["no_data"])
        hanging.clear()
        await until(lambda: core.collectors["sick"].up and sick.severity is None)
        assert (sick.counts["no_data"], well.counts["no_data"]) == (1, 0)
        upkeep.cancel()
        await workers.stop()


@pytest.mark.parametrize("hindrance", ["backlog", "overload"])
async def test_a_stream_whose_input_waits_or_was_shed_is_not_silent(tmp_path, monkeypatch, hindrance):
    monkeypatch.setattr("vigild.daemon.upkeep.ROUND", 0.01)
    recovered = asyncio.Event()

    async def collect(_, context):
        for values in usual(150):
            yield Sample("s", time.time(), values)
        if hindrance == "backlog":
            context.behind(3590)
        else:
            context.dropped("overload", "")
        core.streams["s"].seen -= 3600
        await recovered.wait()
        context.behind(0)
        core.collectors["s"].overloaded -= 3600
        await asyncio.Event().wait()

    with Store(tmp_path, create=True, running=True) as store:
        core = Daemon(
            Settings(state_dir=tmp_path, streams={"s": StreamSettings(source="test", warmup=100)}), store
        )
        workers = Workers(core, {"test": Source(StreamSettings, collect)})
        upkeep = asyncio.create_task(keep_up(core))
        await workers.adjust()
        await until(lambda: "s" in core.streams and core.streams["s"].samples == 150)
        core.streams["s"].save_at = 0
        await until(lambda: core.streams["s"].save_at is None)  # Upkeep has come by.
        assert core.streams["s"].counts["no_data"] == 0
        recovered.set()
        await until(lambda: core.streams["s"].counts["no_data"])
        upkeep.cancel()
        await workers.stop()


async def test_a_source_that_is_up_and_yields_nothing_is_not_ok(tmp_path, monkeypatch):
    monkeypatch.setattr("vigild.daemon.supervisor.EMPTY_SECONDS", 0.1)
    yielding = asyncio.Event()

    async def collect(_, context):
        while True:
            context.alive()
            if yielding.is_set():
                yield Sample(context.name, time.time(), {"a": 1.0})
            await asyncio.sleep(0.01)

    async def states():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(application(core))) as client:
            health = (await client.get("http://localhost/healthz")).json()["status"]
        return [health, *(name for name, collector in core.collectors.items() if collector.empty)]

    tables = {"polls": Polling(source="test"), "listens": StreamSettings(source="test")}
    with Store(tmp_path, create=True, running=True) as store:
        core = Daemon(Settings(state_dir=tmp_path, streams=tables), store)
        workers = Workers(core, {"test": Source(Polling, collect)})
        await workers.adjust()
        await until(lambda: all(collector.empty for collector in core.collectors.values()))
        assert await states() == ["degraded", "polls", "listens"]
        yielding.set()
        await until(lambda: len(core.streams) == 2)
        assert not any(collector.empty for collector in core.collectors.values())
        yielding.clear()
        await until(lambda: core.collectors["polls"].empty)
        assert await states() == ["degraded", "polls"]
        await workers.stop()


def test_silent_name_lookups_hold_up_neither_the_watchdog_nor_alerts_nor_the_stop(tmp_path, broker):
    wrapper = [sys.executable, Path(__file__).with_name("silent_dns.py")]
    devices = "".join(f'[streams.d{n}]\nsource = "snmp"\nhost = "d{n}.invalid"\n' for n in range(40))
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, subscriber(broker) as messages:
        systemd.bind(f"\0{tmp_path}"[:100])
        systemd.settimeout(20)
        env = os.environ | {"NOTIFY_SOCKET": f"@{tmp_path}"[:100], "WATCHDOG_USEC": "1500000"}
        with daemon(tmp_path, devices + PIPED + publishing(broker), wrapper=wrapper, env=env) as d:
            d.warm_up()
            d.upset()
            wait_for(lambda: alerts_in(messages))
            with suppress(BlockingIOError):
                systemd.setblocking(False)
                while systemd.recv(999):
                    pass
            systemd.settimeout(20)
            assert [systemd.recv(999), systemd.recv(999)] == [b"WATCHDOG=1"] * 2
            assert d.stop() == 0


@pytest.mark.parametrize("patient", [False, pytest.param(True, marks=LONG)])
def test_slow_http_clients_delay_neither_alerts_nor_scrapes_and_are_cut(tmp_path, patient):
    def connect(request):
        client = clients.enter_context(socket.create_connection(("127.0.0.1", d.port), timeout=2 * PATIENCE))
        client.sendall(request)
        return client

    def cut(client):
        with suppress(ConnectionResetError):
            return client.recv(1) == b""
        return True

    with daemon(tmp_path, PIPED) as d, ExitStack() as clients:
        d.warm_up()
        unfinished = [connect(b"GET /metrics HTTP/1.1\r\nHo") for _ in range(MAX_CONNECTIONS + 10)]
        connect(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n" * 1500)  # It never reads the answers.
        d.upset()
        assert d.raised()
        assert all(map(cut, unfinished if patient else unfinished[:10]))
        assert d.stop() == 0

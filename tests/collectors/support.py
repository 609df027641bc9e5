"""Run collectors without a daemon, and start the servers that only they need."""

import asyncio
import json
import os
import socket
import subprocess
import time
from contextlib import aclosing, asynccontextmanager, contextmanager
from pathlib import Path

import msgspec
import paho.mqtt.publish

from tests.servers import free_port, running, wait_for
from vigild.collectors.mqtt.sensors import Sensors
from vigild.collectors.registry import find_source
from vigild.collectors.survey import Survey
from vigild.config.broker import BrokerSettings
from vigild.config.stream import Duration

NOW = 1_790_000_000.0


def table(source, **keys):
    def decode(kind, value):
        return Duration.parse(value) if kind is Duration else Path(value)

    return msgspec.convert({"source": source, **keys}, find_source(source).settings, dec_hook=decode)


def survey(port=None, **broker):
    return Survey("s", "test", port and BrokerSettings(url=f"mqtt://127.0.0.1:{port}", **broker))


def lasting(port=None, **broker):
    """A context that keeps a bookmark, as the daemon's does."""
    context = survey(port, **broker)
    context.bookmark = {}
    return context


def opened(settings, context=None):
    return aclosing(find_source(settings.source).collect(settings, context or survey()))


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@asynccontextmanager
async def collecting(settings, context):
    """A growing list of samples. The block starts once the source has been reached."""
    samples = []

    async def collect():
        async with opened(settings, context) as source:
            async for sample in source:
                context.notes.setdefault(sample.stream, {})
                samples.append(sample)

    context.reached = False
    task = asyncio.create_task(collect())
    try:
        await until(lambda: context.reached or task.done())
        yield samples
    finally:
        if task.done():
            task.result()
        task.cancel()
        await asyncio.wait([task])


def encoded(payload):
    return (
        payload
        if isinstance(payload, bytes)
        else (payload if isinstance(payload, str) else json.dumps(payload)).encode()
    )


def publish(port, *messages, retain=False):
    sent = [(topic, encoded(payload), 1, retain) for topic, payload in messages]
    paho.mqtt.publish.multiple(sent, "127.0.0.1", port)


class Home:
    """Plays messages to the MQTT collector's core, as the daemon would, on a clock of its own."""

    def __init__(self, context=None, **keys):
        self.context = context or survey()
        self.sensors = Sensors(table("mqtt", **{"topic": "#"} | keys), self.context)
        self.now = NOW

    def send(self, topic, payload, *, after=10.0, retained=False):
        self.now += after
        return self._kept(self.sensors.samples((topic.encode(), encoded(payload), self.now, retained)))

    def values(self, payload, **options):
        (sample,) = self.send("dev", payload, **options)
        return sample.values

    def wait(self, seconds):
        self.now += seconds
        return self._kept(self.sensors.due(self.now))

    def _kept(self, samples):
        kept = []
        for sample in samples:
            self.context.notes.setdefault(sample.stream, {})
            kept.append(sample)
        return kept


def _bound(port):
    return f": 0100007F:{port:04X}" in Path("/proc/net/udp").read_text()


@contextmanager
def snmpd(folder, settings, port=None):
    port = port or free_port(socket.SOCK_DGRAM)
    (folder / "agent.conf").write_text(settings + "\n")
    places = {
        "PATH": os.environ["PATH"] + ":/usr/sbin",
        "SNMP_PERSISTENT_DIR": str(folder / "agent"),
        "MIBS": "",
    }
    command = ["snmpd", "-f", "-r", "-C", "-c", folder / "agent.conf", "-I", "-smux", f"udp:127.0.0.1:{port}"]
    with running(*command, "-Lf", folder / "agent.log", env=os.environ | places):
        wait_for(lambda: _bound(port))
        yield port


def node_exporter(folder, port):
    collectors = [f"--collector.{name}" for name in ("cpu", "loadavg", "netstat", "stat", "textfile", "time")]
    return running(
        "prometheus-node-exporter",
        f"--web.listen-address=127.0.0.1:{port}",
        "--collector.disable-defaults",
        *collectors,
        f"--collector.textfile.directory={folder}",
        "--log.level=error",
        port=port,
    )


def backfill(folder, lines):
    """Put OpenMetrics lines into the storage of a Prometheus that will start in `folder`."""
    (folder / "history.txt").write_text("\n".join([*lines, "# EOF", ""]))
    command = ["promtool", "tsdb", "create-blocks-from", "openmetrics", "history.txt", "tsdb"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def hours_ago(hours):
    return float(int(time.time() - 3600 * hours))

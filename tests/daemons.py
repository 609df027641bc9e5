"""Run a real daemon, and listen to what it publishes."""

import json
import random
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import httpx
import paho.mqtt.client as paho
from prometheus_client.parser import text_string_to_metric_families

from tests.servers import free_port, running, wait_for

VIGILD = Path(sys.executable).with_name("vigild")
WARMUP = 100
PIPED = f'[streams.s]\nsource = "pipe"\nwarmup = {WARMUP}\n'
FLEET = PIPED + 'by = ["device"]\n'


def publishing(port, extra=""):
    return f'[mqtt]\nurl = "mqtt://127.0.0.1:{port}"\n{extra}\n'


def vigild(*arguments):
    return subprocess.run([VIGILD, *map(str, arguments)], capture_output=True, text=True, timeout=100)


def usual(count, seed=0):
    rng = random.Random(seed)
    return [{"a": rng.uniform(9, 11), "b": rng.uniform(19, 21)} for _ in range(count)]


class Running:
    def __init__(self, folder, port, node="test"):
        self.port, self.node = port, node
        self.url = f"http://127.0.0.1:{port}"
        self.state = folder / "state"
        self.config = folder / "vigild.toml"
        self.process = None
        self.lines = []
        self._upsets = 0

    def configure(self, settings):
        self.settings = settings
        head = f'node = "{self.node}"\nstate_dir = "state"\nhttp.listen = "127.0.0.1:{self.port}"\n'
        self.config.write_text(head + settings)

    def log(self, event=None):
        entries = [json.loads(line) for line in list(self.lines) if line.startswith("{")]
        return [entry for entry in entries if event in (None, entry["event"])]

    def get(self, path, **options):
        with httpx.Client(verify=False, trust_env=False, timeout=30) as client:
            return client.get(self.url + path, **options)

    def series(self, name, **labels):
        lines = (line for line in self.get("/metrics").text.split("\n") if line.startswith(name))
        samples = (s for family in text_string_to_metric_families("\n".join(lines)) for s in family.samples)
        return [s for s in samples if s.name == name and labels.items() <= s.labels.items()]

    def metric(self, name, **labels):
        """The sum of the matching series, or None if there is none."""
        found = self.series(name, **labels)
        return sum(sample.value for sample in found) if found else None

    def cli(self, *arguments):
        return vigild(*arguments, "--config", self.config)

    def json(self, *arguments):
        result = self.cli(*arguments, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def send(self, *samples):
        """Write samples to standard input, and wait until the daemon has seen them."""
        before = self.metric("vigild_samples_total") or 0
        self.process.stdin.write("".join(json.dumps(sample) + "\n" for sample in samples))
        self.process.stdin.flush()
        wait_for(lambda: (self.metric("vigild_samples_total") or 0) >= before + len(samples))

    def warm_up(self, **fields):
        self.send(*(sample | fields for sample in usual(3 * WARMUP)))

    def upset(self, size=None, **fields):
        """Send a state that is new, unless it has the size of an earlier one."""
        self._upsets += 1
        size = size or self._upsets
        self.send(*[{"a": 10.0 + (-30.0) ** size, "b": 20.0, **fields}] * 30)

    def reload(self, settings):
        def outcomes():
            return len(self.log("settings reloaded") + self.log("settings refused"))

        before = outcomes()
        self.configure(settings)
        self.process.send_signal(signal.SIGHUP)
        wait_for(lambda: outcomes() > before)

    def raised(self):
        """The ids of the alerts so far, in order."""
        count = self.metric("vigild_alerts_total")
        wait_for(lambda: len(self.log("alert")) >= count)
        return [alert["id"] for alert in self.log("alert")]

    def stop(self):
        self.process.terminate()
        return self.process.wait(30)


@contextmanager
def daemon(folder, settings="", *, port=None, node="test", wrapper=(), **options):
    """`vigild run` with its settings and state in `folder`. It is ready on entry, and killed on exit."""
    handle = Running(folder, port or free_port(), node)
    handle.configure(settings)
    options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    with running(*wrapper, VIGILD, "run", "--config", handle.config, **options) as handle.process:
        reader = threading.Thread(target=handle.lines.extend, args=[handle.process.stderr])
        reader.start()
        try:
            wait_for(lambda: handle.log("ready") or not reader.is_alive(), 60)
            assert handle.log("ready"), "the daemon did not start"
            yield handle
        finally:
            handle.process.kill()
            reader.join()
            sys.stderr.writelines(handle.lines[-50:])


@contextmanager
def subscriber(port, topic="vigild/#", *, session=None):
    """A growing list of messages. With a `session` name, the broker keeps them while we are away."""
    messages, subscribed = [], threading.Event()
    client = paho.Client(paho.CallbackAPIVersion.VERSION2, session, clean_session=session is None)
    client.on_connect = lambda *_: client.subscribe(topic, qos=1)
    client.on_subscribe = lambda *_: subscribed.set()
    client.on_message = lambda _client, _data, message: messages.append(message)
    client.reconnect_delay_set(0.05, 0.05)
    client.connect("127.0.0.1", port)
    client.loop_start()
    try:
        assert subscribed.wait(30)
        yield messages
    finally:
        client.disconnect()
        client.loop_stop()


def retained(port):
    """What the broker holds now, by topic."""
    with subscriber(port, "#") as messages:
        subprocess.run(["mosquitto_pub", "-h", "127.0.0.1", "-p", str(port), "-t", "end", "-n"], check=True)
        wait_for(lambda: any(message.topic == "end" for message in list(messages)))
    return {message.topic: message.payload for message in messages if message.retain}


def ids_in(messages):
    """The ids of the alerts in order of first arrival."""
    return list(dict.fromkeys(alert["id"] for alert in alerts_in(messages)))


def alerts_in(messages):
    return [json.loads(message.payload) for message in list(messages) if message.topic.endswith("/alert")]

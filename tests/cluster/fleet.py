"""Workers, the sensors that they watch, and links between servers that can be cut."""

import json
import random
import socket
import threading
import time
from contextlib import contextmanager, suppress

from tests.daemons import WARMUP, alerts_in, daemon, publishing
from tests.jetstream import nats_server, send
from tests.servers import free_port, wait_for
from vigild.cli.client import Target, call
from vigild.errors import UserError

PATIENCE = 90
SENSORS = [f"pump{number}" for number in range(12)]


class Fleet:
    """Each sensor's samples are a minute apart by its own clock, so that no pause seems an outage."""

    def __init__(self, folder, stack, ports, broker, extra=""):
        self.folder, self.stack, self.ports = folder, stack, ports
        self.settings = publishing(broker) + f'{extra}\n[streams.sensors]\nsource = "nats"\n'
        self.settings += f'subject = "sensors.*"\nwarmup = {WARMUP}\n'
        self.workers = []
        self.sent = dict.fromkeys(SENSORS, 0)
        self.random = random.Random(0)
        self.began = time.time() - 30 * 86_400  # So that the longest test stays in the past.

    def join(self, *ports):
        urls = json.dumps([f"nats://127.0.0.1:{port}" for port in ports or self.ports])
        (folder := self.folder / f"worker{len(self.workers)}").mkdir()
        settings = f"[cluster]\nurl = {urls}\n{self.settings}"
        self.workers.append(self.stack.enter_context(daemon(folder, settings)))
        return self.workers[-1]

    def send(self, count, sensors=SENSORS, shift=0.0, port=None):
        messages = []
        for _ in range(count):
            for sensor in sensors:
                self.sent[sensor] += 1
                values = {"a": self.random.uniform(9, 11) + shift, "b": self.random.uniform(19, 21)}
                messages.append((f"sensors.{sensor}", values | {"time": self.began + 60 * self.sent[sensor]}))
        send(port or self.ports[0], *messages, stored=True)

    def settle(self, worker, workers):
        """Wait until so many workers share all partitions, and each sample has been learned exactly once."""

        def settled():
            facts = status(worker)
            shares = [each["partitions"] for each in facts.get("workers", ())]
            counts = {each["name"].removeprefix("sensors/"): each["samples"] for each in facts["streams"]}
            even = len(shares) == workers and max(shares) <= -(-17 // workers) and sum(shares) == 17
            self.last = shares, counts
            if even and not facts["unowned"] and counts == {k: n for k, n in self.sent.items() if n}:
                return facts
            time.sleep(0.2)
            return None

        try:
            return wait_for(settled, PATIENCE)
        except AssertionError:
            raise AssertionError(f"{self.last} after sending {self.sent}") from None

    def named(self, facts, name):
        url = next(each["url"] for each in facts["workers"] if each["name"] == name)
        return next(worker for worker in self.workers if worker.url == url)

    def coordinator(self, facts):
        return self.named(facts, next(each["name"] for each in facts["workers"] if each["coordinator"]))

    def sensors_of(self, facts, worker):
        streams = [each for each in facts["streams"] if self.named(facts, each["worker"]) is worker]
        return [each["name"].removeprefix("sensors/") for each in streams]


def status(worker):
    try:
        return call(Target(state=worker.state), "operate.status", dict)
    except UserError:  # It is between two servers.
        return {"streams": []}


def alerted(messages, sensors, since=0):
    """Each sensor's first alert of an incident among the later messages, once all have one."""

    def found():
        alerts = [each for each in alerts_in(messages[since:]) if each["incident"] and each["features"]]
        first = {each["stream"].removeprefix("sensors/"): each for each in reversed(alerts)}
        return first.keys() >= set(sensors) and first

    return wait_for(found, PATIENCE)


def assert_one_id_each(messages):
    ids = {}
    for alert in alerts_in(messages):
        told = alert["id"], alert["situation"]
        assert ids.setdefault((alert["stream"], alert["kind"], alert["time"]), told) == told


class Cable:
    """Forwards a port on loopback. While it is cut, nothing passes and nothing is closed."""

    def __init__(self, target):
        self.port, self.target = free_port(), target
        self.whole = threading.Event()
        self.whole.set()

    @contextmanager
    def laid(self):
        with socket.create_server(("127.0.0.1", self.port)) as listener:
            threading.Thread(target=self._accept, args=[listener], daemon=True).start()
            try:
                yield self
            finally:
                self.whole.set()
                listener.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._connect, args=[listener.accept()[0]], daemon=True).start()

    def _connect(self, near):
        with suppress(OSError), near, socket.create_connection(("127.0.0.1", self.target)) as far:
            threading.Thread(target=self._carry, args=[far, near], daemon=True).start()
            self._carry(near, far)

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self.whole.wait()
                sink.sendall(data)
        self.whole.wait()
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


def three_servers(folder, stack):
    """Their ports, their processes, and for each the cables that join it to the others."""
    ports, routes = [free_port() for _ in range(3)], [free_port() for _ in range(3)]
    pairs = [(one, other) for one in range(3) for other in range(3) if one != other]
    cables = {pair: stack.enter_context(Cable(routes[pair[1]]).laid()) for pair in pairs}
    nowhere = stack.enter_context(socket.socket())  # What they tell each other must not bypass the cables.
    nowhere.bind(("127.0.0.1", 0))
    servers = []
    for index, port in enumerate(ports):
        urls = [f"nats://127.0.0.1:{cable.port}" for (one, _), cable in cables.items() if one == index]
        extra = f"""server_name: n{index}
        cluster {{
          name: test, listen: "127.0.0.1:{routes[index]}", routes: {json.dumps(urls)}
          advertise: "127.0.0.1:{nowhere.getsockname()[1]}", no_advertise: true
        }}"""
        servers.append(stack.enter_context(nats_server(folder, port, extra)))
    return ports, servers, [[cable for pair, cable in cables.items() if i in pair] for i in range(3)]

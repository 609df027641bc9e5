"""Real NATS servers with the project's own set-up, and messages for them."""

import json
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.servers import running

CONFIG = Path(__file__).parents[1] / "config/nats.conf"


@contextmanager
def nats_server(folder, port, extra=""):
    (path := folder / f"nats-{port}.conf").write_text(f"{CONFIG.read_text()}\n{extra}\n")
    options = "-a", "127.0.0.1", "-p", port, "-sd", folder / f"nats-{port}"
    with running("nats-server", "-c", path, *options, port=port, stderr=subprocess.DEVNULL) as process:
        yield process


def packet(subject, payload):
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    return b"PUB %s %d\r\n%s\r\n" % (subject.encode(), len(data), data)


def send(port, *messages):
    """Publish pairs of a subject and a payload, and wait until the server has them."""
    with socket.create_connection(("127.0.0.1", port), 30) as link, link.makefile("rb") as answers:
        packets = b"".join(packet(*message) for message in messages)
        link.sendall(b'CONNECT {"verbose":false}\r\n' + packets + b"PING\r\n")
        assert b"PONG\r\n" in answers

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


def packet(subject, payload, reply=""):
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    return b"PUB %s %d\r\n%s\r\n" % (f"{subject} {reply}".strip().encode(), len(data), data)


def send(port, *messages, stored=False):
    """Publish pairs of a subject and a payload. Wait until the server has them, or has `stored` them."""
    with socket.create_connection(("127.0.0.1", port), 30) as link, link.makefile("rb") as answers:
        inbox = f"_INBOX.{link.getsockname()[1]}" if stored else ""
        packets = b"".join(packet(*message, inbox) for message in messages)
        listening = f"SUB {inbox} 1\r\n".encode() if stored else b""
        link.sendall(b'CONNECT {"verbose":false}\r\n' + listening + packets + b"PING\r\n")
        if not stored:
            assert b"PONG\r\n" in answers
        receipts = (line for line in answers if line.startswith(b"{"))
        for _ in messages if stored else ():
            assert "error" not in json.loads(next(receipts))

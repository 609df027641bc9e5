"""Start real servers on loopback, and wait for things to happen."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=30):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting for {condition} after {seconds} s"
        time.sleep(0.02)
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def running(*command, port=None, **options):
    """Run a program for the length of the block, which starts once it listens on `port`."""
    options.setdefault("env", {**os.environ, "PATH": os.environ["PATH"] + ":/usr/sbin"})
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            if port:
                wait_for(lambda: process.poll() is not None or listening(port))
                assert process.poll() is None, f"{command[0]} exited with {process.returncode}"
            yield process
        finally:
            process.kill()


@contextmanager
def webhook(port=0, answer=lambda body: 200):
    """Its port, and the JSON bodies that it has accepted. `answer` gives each one's HTTP status."""
    accepted = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if (status := answer(body)) == 200:
                accepted.append(body)
            self.send_response(status)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        Thread(target=server.serve_forever, args=[0.05]).start()
        try:
            yield server.server_port, accepted
        finally:
            server.shutdown()


def mosquitto(folder, port, settings="allow_anonymous true"):
    path = folder / f"mosquitto-{port}.conf"
    # Started by root, it would otherwise become a user who cannot read the test's files.
    path.write_text(f"user root\nlog_type error\nlistener {port} 127.0.0.1\n{settings}\n")
    return running("mosquitto", "-c", path, port=port)


def _monitor(program, folder, port, settings, *options):
    (path := folder / f"{program.removeprefix('prometheus-')}.yml").write_text(settings)
    listen = f"--web.listen-address=127.0.0.1:{port}"
    return running(program, f"--config.file={path}", listen, "--log.level=error", *options, port=port)


def prometheus(folder, port, settings):
    return _monitor("prometheus", folder, port, settings, f"--storage.tsdb.path={folder}/tsdb")


def alertmanager(folder, port, settings):
    options = f"--storage.path={folder}/alertmanager", "--cluster.listen-address="
    return _monitor("prometheus-alertmanager", folder, port, settings, *options)


def promql(port, path, **parameters):
    """The data of an answer from Prometheus's HTTP API."""
    answer = httpx.get(
        f"http://127.0.0.1:{port}/api/v1/{path}", params=parameters, timeout=30, trust_env=False
    )
    assert answer.is_success, answer.text
    return answer.json()["data"]

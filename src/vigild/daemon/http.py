"""The HTTP server: /metrics, /healthz and the explorer."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any, cast

import uvicorn
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send
from uvicorn.config import Config
from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.server import Server

from vigild.daemon.core import Daemon
from vigild.daemon.tasks import give_way
from vigild.daemon.web.guard import check_host
from vigild.daemon.web.routes import routes
from vigild.errors import UserError

MAX_CONNECTIONS = 64
PATIENCE = 30  # Seconds in which a connection must complete a response.
SLICE = 1 << 17


class ImpatientProtocol(H11Protocol):
    """Cuts slow clients, and the slowest when there are too many, so that none can crowd out a scrape."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.cutoff = self.loop.call_later(PATIENCE, transport.abort)
        connections = cast(set[ImpatientProtocol], self.connections)
        if len(connections) > MAX_CONNECTIONS:
            slowest = min(connections, key=lambda connection: connection.cutoff.when())
            connections.discard(slowest)
            slowest.transport.abort()

    def on_response_complete(self) -> None:
        self.cutoff.cancel()
        self.cutoff = self.loop.call_later(PATIENCE, self.transport.abort)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self.cutoff.cancel()
        super().connection_lost(exc)


class MetricsResponse(Response):
    """Goes out a slice at a time, so that the text is never held whole."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = [(b"content-type", b"text/plain; version=0.0.4; charset=utf-8")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        body = b""
        for piece in self._pieces:
            if len(body := body + piece) > SLICE:
                await send({"type": "http.response.body", "body": body, "more_body": True})
                body = b""
                await give_way()
        await send({"type": "http.response.body", "body": body})


def application(daemon: Daemon) -> Router:
    rendering = asyncio.Lock()  # Many scrapes at once must not multiply the wait of an alert.

    async def scrape(request: Request) -> Response:
        try:
            check_host(request, daemon.settings.http.host)
        except HTTPException as error:
            return PlainTextResponse(error.detail, error.status_code)
        async with rendering:
            # A daemon that nobody scrapes is spared prometheus-client, and no alert waits while it loads.
            metrics = await asyncio.to_thread(import_module, "vigild.daemon.metrics")
            return MetricsResponse(await metrics.render(daemon))

    async def health(_: Request) -> Response:
        working = [collector.up or not collector.failures for collector in daemon.collectors.values()]
        parts: dict[str, Any] = {
            "collectors": all(working) and not any(each.empty for each in daemon.collectors.values()),
            "state": not daemon.saver.problem and not daemon.set_aside,
        }
        if daemon.settings.notify:
            parts["notify"] = not any(
                daemon.situations.notifications(name).problem for name in daemon.settings.notify
            )
        if daemon.settings.mqtt:
            parts["broker"] = not daemon.broker.problem
        status = "failing" if not any(working) else "ok" if all(parts.values()) else "degraded"
        return JSONResponse({"status": status, **parts}, 503 if status == "failing" else 200)

    return Router([Route("/metrics", scrape), Route("/healthz", health), *routes(daemon)])


@asynccontextmanager
async def serving_http(daemon: Daemon) -> AsyncIterator[None]:
    settings = daemon.settings.http
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise UserError(
            f"cannot listen on {settings.listen} ({error.strerror}): change http.listen"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    daemon.url = f"http://{settings.listen.rpartition(':')[0]}:{listener.getsockname()[1]}"
    config = Config(
        application(daemon),
        http=ImpatientProtocol,
        ws="none",
        lifespan="off",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        backlog=2 * MAX_CONNECTIONS,
    )
    vars(uvicorn)["Config"] = Config  # Loading asks the package for it, which would import its command line.
    config.load()
    # Server.serve would take over the signals, and wake ten times a second to look at them.
    server = Server(config)
    server.lifespan = config.lifespan_class(config)
    await server.startup([listener])
    try:
        yield
    finally:
        server.servers[0].close()
        for connection in list(server.server_state.connections):
            connection.transport.abort()

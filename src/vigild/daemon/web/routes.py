"""The page, and the JSON that it reads and writes."""

import asyncio
import heapq
from collections.abc import Awaitable, Callable
from functools import cache, partial
from typing import Annotated

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from vigild.daemon.core import Daemon
from vigild.daemon.web import live
from vigild.daemon.web.assets import page
from vigild.daemon.web.changes import CHANGES, Change
from vigild.daemon.web.fleet import Line, count_conditions
from vigild.daemon.web.guard import CHALLENGE, Guard, check_host
from vigild.daemon.web.statemap import StateMap, lay_out
from vigild.errors import UserError

MAX_STREAMS = 100
MAX_BODY = 16_384
MAX_MAPS = 16
HEADERS = {
    # The page adds what it may load.
    "Content-Security-Policy": "base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

IncidentId = Annotated[int, msgspec.Meta(ge=0, le=2**62)]

_page = cache(page)


class Explorer:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._guard = Guard(daemon.settings.http.host, daemon.settings.state_dir)
        self._maps: dict[tuple[object, ...], StateMap] = {}

    def route(
        self, path: str, answer: Callable[[Request], Awaitable[Response]], method: str = "GET"
    ) -> Route:
        async def endpoint(request: Request) -> Response:
            self._guard.save_token()
            try:
                check_host(request, self._daemon.settings.http.host)
                if path.startswith("/api/"):
                    self._guard.check_access(request)
                response = await answer(request)
            except HTTPException as error:
                response = PlainTextResponse(error.detail, error.status_code, error.headers)
            except (UserError, ValueError) as error:
                response = PlainTextResponse(str(error), 400)
            response.headers.update(HEADERS)
            return response

        return Route(path, endpoint, methods=[method])

    async def page(self, request: Request) -> Response:
        """This holds no data. Where reading needs the token, it is the form that asks for it."""
        html = _page()
        return HTMLResponse(html) if self._guard.may_read(request) else HTMLResponse(html, 401, CHALLENGE)

    async def streams(self, request: Request) -> Response:
        """The most urgent of the streams that match a search, and the count of all in each condition."""
        search = request.query_params.get("search", "").strip().lower()
        lines = await live.lines(self._daemon)
        found = [line for line in lines if search in line.name.lower()]
        return _json(
            {
                "node": self._daemon.settings.node,
                "unlocked": self._guard.has_token(request),
                "token_file": str(self._guard.token_file),
                "total": len(lines),
                "conditions": count_conditions(lines),
                "found": len(found),
                "streams": heapq.nsmallest(MAX_STREAMS, found, key=Line.urgency),
            }
        )

    async def fleet(self, request: Request) -> Response:
        return _json(await live.fleet(self._daemon))

    async def evidence(self, request: Request) -> Response:
        stream = self._daemon.streams.get(request.query_params.get("name", ""))
        incident = msgspec.convert(request.query_params.get("incident"), IncidentId, strict=False)
        return _json(live.evidence(self._daemon, stream, incident) if stream else [])

    async def stream(self, request: Request) -> Response:
        name = request.query_params.get("name", "")
        if (stream := self._daemon.streams.get(name)) is None:
            return _json(await live.followed_view(self._daemon, name))
        view = await live.stream_view(self._daemon, stream)
        # Laid out anew only when the states change, or the map would move under the pointer.
        key = (stream.name, hash(tuple((state.category, state.label) for state in view.states)))
        if key not in self._maps:
            self._maps[key] = await asyncio.to_thread(lay_out, view.states, stream.detector.prototypes())
        view.map = self._maps[key]
        if len(self._maps) > MAX_MAPS:
            del self._maps[next(iter(self._maps))]
        return _json(view)

    async def change(self, kind: type[Change], request: Request) -> Response:
        if not 0 < int(request.headers.get("content-length", 0)) <= MAX_BODY:
            raise HTTPException(413, f"Send from 1 to {MAX_BODY} bytes, and state their number.")
        return _json(msgspec.json.decode(await request.body(), type=kind).apply(self._daemon))


def routes(daemon: Daemon) -> list[BaseRoute]:
    explorer = Explorer(daemon)
    return [
        explorer.route("/", explorer.page),
        explorer.route("/api/streams", explorer.streams),
        explorer.route("/api/stream", explorer.stream),
        explorer.route("/api/fleet", explorer.fleet),
        explorer.route("/api/evidence", explorer.evidence),
        *(
            explorer.route(f"/api/{name}", partial(explorer.change, kind), "POST")
            for name, kind in CHANGES.items()
        ),
    ]


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")

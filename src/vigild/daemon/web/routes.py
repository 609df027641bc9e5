"""The page, and the JSON that it reads and writes."""

import asyncio
import heapq
from collections.abc import Awaitable, Callable
from functools import cache

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from vigild.daemon.commands.labels import label
from vigild.daemon.core import Daemon
from vigild.daemon.message import SEVERITIES, Message
from vigild.daemon.tasks import paced
from vigild.daemon.web.assets import page
from vigild.daemon.web.guard import CHALLENGE, Guard, check_host
from vigild.daemon.web.incidents import Incidents
from vigild.daemon.web.statemap import StateMap, lay_out
from vigild.daemon.web.views import StreamView
from vigild.detection.diagnosis.labels import LabelUse
from vigild.detection.results import Alert, LabelKind
from vigild.errors import UserError

MAX_STREAMS = 100
MAX_INCIDENTS = 100
MAX_ALERTS = 1000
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

_page = cache(page)


class Summary(msgspec.Struct):
    """A line in the list of streams. `severity` is the open incident's."""

    name: str
    warming_up: bool
    label: str | None
    severity: str | None

    def urgency(self) -> tuple[int, str]:
        return -SEVERITIES.index(self.severity) if self.severity else 1, self.name


class Naming(msgspec.Struct, forbid_unknown_fields=True):
    stream: str
    name: str
    kind: LabelKind
    category: int | None = None
    incident: int | None = None

    def check_against(self, use: LabelUse) -> None:
        """The name is filled in, so a click meant for one incident could silence a fault everywhere."""
        alone = use.incidents == [self.incident] or (not use.incidents and use.categories == [self.category])
        if use.name == self.name.strip() and use.kind != self.kind and not alone:
            raise UserError(
                f"“{use.name}” is already named as {use.kind} elsewhere. "
                "Choose another name, or change that label with vigild label --kind."
            )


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
        """The most urgent of the streams that match a search."""
        search = request.query_params.get("search", "").lower()
        found = []
        async for stream in paced(self._daemon.streams.values()):
            if search in stream.name.lower():
                status = stream.detector.status()
                found.append(Summary(stream.name, status.warming_up, status.label, stream.severity))
        return _json(
            {
                "node": self._daemon.settings.node,
                "unlocked": self._guard.has_token(request),
                "token_file": str(self._guard.token_file),
                "total": len(self._daemon.streams),
                "found": len(found),
                "streams": heapq.nsmallest(MAX_STREAMS, found, key=Summary.urgency),
            }
        )

    async def stream(self, request: Request) -> Response:
        stream = self._daemon.streams.get(request.query_params.get("name", ""))
        if stream is None:
            return _json(None)
        incidents = Incidents(MAX_INCIDENTS)
        async for message in paced(self._daemon.history.of(stream.name, last=MAX_ALERTS)):
            incidents.add(_alert(message), 1 + message.merged)
        view = StreamView.of(stream.name, stream.detector, stream.timeline.tracks(), incidents.newest_first())
        view.status = msgspec.structs.replace(
            view.status, incident=stream.incident, silenced_until=stream.silenced_until
        )
        view.states = stream.with_true_times(view.states)
        # Laid out anew only when the states change, or the map would move under the pointer.
        key = (stream.name, hash(tuple((state.category, state.label) for state in view.states)))
        if key not in self._maps:
            self._maps[key] = await asyncio.to_thread(lay_out, view.states, stream.detector.prototypes())
        view.map = self._maps[key]
        if len(self._maps) > MAX_MAPS:
            del self._maps[next(iter(self._maps))]
        return _json(view)

    async def label(self, request: Request) -> Response:
        if not 0 < int(request.headers.get("content-length", 0)) <= MAX_BODY:
            raise HTTPException(413, f"Send from 1 to {MAX_BODY} bytes, and state their number.")
        naming = msgspec.json.decode(await request.body(), type=Naming)
        for use in self._daemon.stream(naming.stream).detector.diagnoser.labels():
            naming.check_against(use)
        return _json(label(self._daemon, **msgspec.structs.asdict(naming)))


def routes(daemon: Daemon) -> list[BaseRoute]:
    explorer = Explorer(daemon)
    return [
        explorer.route("/", explorer.page),
        explorer.route("/api/streams", explorer.streams),
        explorer.route("/api/stream", explorer.stream),
        explorer.route("/api/label", explorer.label, "POST"),
    ]


def _alert(message: Message) -> Alert:
    fields = {name: getattr(message, name) for name in Alert.__struct_fields__}
    fields["time"] = message.time.timestamp()
    return Alert(**fields)


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")

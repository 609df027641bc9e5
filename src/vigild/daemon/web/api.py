"""The JSON that the page reads and writes."""

import asyncio
import heapq
from typing import Annotated

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from vigild.daemon.core import Daemon
from vigild.daemon.web import live
from vigild.daemon.web.changes import CHANGES
from vigild.daemon.web.fleet import Line, count_conditions
from vigild.daemon.web.guard import Guard
from vigild.daemon.web.statemap import StateMap, lay_out

MAX_STREAMS = 100
MAX_BODY = 16_384
MAX_MAPS = 16

IncidentId = Annotated[int, msgspec.Meta(ge=0, le=2**62)]


class Api:
    def __init__(self, daemon: Daemon, guard: Guard) -> None:
        self._daemon = daemon
        self._guard = guard
        self._maps: dict[tuple[object, ...], StateMap] = {}

    async def answer(self, request: Request) -> Response:
        name = request.path_params["name"]
        reads = {
            "streams": self.streams,
            "fleet": self.fleet,
            "stream": self.stream,
            "evidence": self.evidence,
        }
        if name not in (CHANGES if request.method == "POST" else reads):
            raise HTTPException(404)
        answer = await reads.get(name, self.change)(request)
        return Response(msgspec.json.encode(answer), media_type="application/json")

    async def streams(self, request: Request) -> object:
        """The most urgent of the streams that match a search, and the count of all in each condition."""
        search = request.query_params.get("search", "").strip().lower()
        lines = await live.lines(self._daemon)
        found = [line for line in lines if search in line.name.lower()]
        return {
            "node": self._daemon.settings.node,
            "unlocked": self._guard.has_token(request),
            "token_file": str(self._guard.token_file),
            "total": len(lines),
            "conditions": count_conditions(lines),
            "found": len(found),
            "streams": heapq.nsmallest(MAX_STREAMS, found, key=Line.urgency),
        }

    async def fleet(self, request: Request) -> object:
        return await live.fleet(self._daemon)

    async def evidence(self, request: Request) -> object:
        stream = self._daemon.streams.get(request.query_params.get("name", ""))
        incident = msgspec.convert(request.query_params.get("incident"), IncidentId, strict=False)
        return live.evidence(self._daemon, stream, incident) if stream else []

    async def stream(self, request: Request) -> object:
        name = request.query_params.get("name", "")
        if (stream := self._daemon.streams.get(name)) is None:
            return await live.followed_view(self._daemon, name)
        view = await live.stream_view(self._daemon, stream)
        # Laid out anew only when the states change, or the map would move under the pointer.
        key = (stream.name, hash(tuple((state.category, state.label) for state in view.states)))
        if key not in self._maps:
            self._maps[key] = await asyncio.to_thread(lay_out, view.states, stream.detector.prototypes())
        view.map = self._maps[key]
        if len(self._maps) > MAX_MAPS:
            del self._maps[next(iter(self._maps))]
        return view

    async def change(self, request: Request) -> object:
        if not 0 < int(request.headers.get("content-length", 0)) <= MAX_BODY:
            raise HTTPException(413, f"Send from 1 to {MAX_BODY} bytes, and state their number.")
        kind = CHANGES[request.path_params["name"]]
        return msgspec.json.decode(await request.body(), type=kind).apply(self._daemon)

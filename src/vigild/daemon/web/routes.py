"""The page and its JSON, behind the guard."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from vigild.daemon.core import Daemon
from vigild.daemon.web.assets import page
from vigild.daemon.web.guard import CHALLENGE, Guard, check_host
from vigild.errors import UserError

if TYPE_CHECKING:
    from vigild.daemon.web.api import Api

HEADERS = {
    # The page adds what it may load.
    "Content-Security-Policy": "base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

_page = cache(page)


class Explorer:
    def __init__(self, daemon: Daemon) -> None:
        self._daemon = daemon
        self._guard = Guard(daemon.settings.http.host, daemon.settings.state_dir)
        self._api: Api | None = None

    def route(self, path: str, answer: Callable[[Request], Awaitable[Response]], *methods: str) -> Route:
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

        return Route(path, endpoint, methods=methods)

    async def page(self, request: Request) -> Response:
        """This holds no data. Where reading needs the token, it is the form that asks for it."""
        html = _page()
        return HTMLResponse(html) if self._guard.may_read(request) else HTMLResponse(html, 401, CHALLENGE)

    async def api(self, request: Request) -> Response:
        if self._api is None:
            # A daemon that nobody looks at is spared the views, and no alert waits while they load.
            module = await asyncio.to_thread(import_module, "vigild.daemon.web.api")
            self._api = module.Api(self._daemon, self._guard)
        return await self._api.answer(request)


def routes(daemon: Daemon) -> list[BaseRoute]:
    explorer = Explorer(daemon)
    return [
        explorer.route("/", explorer.page, "GET"),
        explorer.route("/api/{name}", explorer.api, "GET", "POST"),
    ]

"""Who may read the page, and who may change anything.

The token travels in a header, never in a cookie: browsers send cookies to every port of a host,
including those of other local users, and with requests that other sites cause.
"""

import logging
import os
import secrets
from functools import partial
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

from vigild.daemon.log import Throttle

TOKEN_FILE = "token"
CHALLENGE = {"WWW-Authenticate": "Bearer"}
PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def check_host(request: Request, listen_host: str) -> None:
    """A name that is not loopback's, on a loopback listener, has been rebound."""
    if is_loopback(listen_host) and not is_loopback(_hostname(request.headers.get("host", ""))):
        raise HTTPException(403, "This page answers only to localhost and loopback addresses.")


class Guard:
    """The token is new at each start, so one lured from a browser while the port was free opens nothing."""

    def __init__(self, listen_host: str, state_dir: Path) -> None:
        self.token_file = state_dir.absolute() / TOKEN_FILE
        self._local = is_loopback(listen_host)
        self._token = secrets.token_urlsafe(32)
        self._saved = False
        self._throttle = Throttle()
        self.save_token()

    def save_token(self) -> None:
        """Called again and again, since the folder may be full or read-only for a while."""
        if self._saved:
            return
        try:
            self.token_file.unlink(missing_ok=True)
            with open(self.token_file, "xb", opener=partial(os.open, mode=0o600)) as file:
                file.write(f"{self._token}\n".encode())
            self._saved = True
        except OSError as error:
            self._throttle.log(logging.WARNING, "the page's token cannot be saved", error=str(error))

    def has_token(self, request: Request) -> bool:
        offered = request.headers.get("authorization", "")
        return secrets.compare_digest(offered.encode(), f"Bearer {self._token}".encode())

    def may_read(self, request: Request) -> bool:
        proxied = any(name in request.headers for name in PROXY_HEADERS)
        return (self._local and not proxied) or self.has_token(request)

    def check_access(self, request: Request) -> None:
        changes = request.method not in ("GET", "HEAD")
        if changes and _from_another_site(request):
            raise HTTPException(403, "Changes must come from this page.")
        if not (self.has_token(request) if changes else self.may_read(request)):
            raise HTTPException(401, "This needs the token.", CHALLENGE)


def _hostname(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _from_another_site(request: Request) -> bool:
    # Browsers send the first header to secure origins only. Unlike Host, a proxy leaves it alone.
    if site := request.headers.get("sec-fetch-site"):
        return site != "same-origin"
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")

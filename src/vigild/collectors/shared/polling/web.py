"""HTTP for the two Prometheus sources."""

import asyncio
import re
import ssl
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import msgspec

from vigild.collectors.shared.fields.kinds import FieldSettings
from vigild.config.secrets import read_secret
from vigild.config.stream import Duration
from vigild.errors import text_of

MAX_BODY = 16 << 20


class WebSettings(FieldSettings, kw_only=True, frozen=True):
    url: str
    interval: Duration = Duration(15)
    username: str | None = None
    password_file: Path | None = None
    token_file: Path | None = None
    ca_file: Path | None = None
    headers: dict[str, str] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_urls()
        if self.password_file and not self.username:
            raise ValueError("password_file needs username")
        for name, value in self.headers.items():
            if name.lower() == "authorization":
                raise ValueError(
                    "a secret does not belong in headers: set token_file, or username and password_file"
                )
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not _is_plain(value):
                raise ValueError(
                    f"the header {name!r} must be one line of plain ASCII, without spaces around it"
                )

    def check_urls(self) -> None:
        check_url(self.url)


def check_url(url: str) -> None:
    parts = urlsplit(url)
    if "@" in parts.netloc:
        raise ValueError("url must not hold a user or a password: set username and password_file")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError('write url like "http://host:9100/metrics"')


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable() and text == text.strip()


class WebError(ConnectionError):
    """Names the server but not the URL, whose query may hold a secret."""

    def __init__(self, settings: WebSettings, problem: str, status: int | None = None) -> None:
        super().__init__(f"{urlsplit(settings.url).netloc}: {problem}")
        self.status = status


@cache
def _system_trust() -> ssl.SSLContext:
    """Shared, since each takes a megabyte and a table may have many targets."""
    return ssl.create_default_context()


def web_client(settings: WebSettings, table: str) -> httpx.AsyncClient:
    password = read_secret(settings.password_file, f"{table}-password")
    token = read_secret(settings.token_file, f"{table}-token")
    if token and not _is_plain(token):
        # The HTTP library's own complaint would quote it.
        raise ValueError("the token must be one line of plain ASCII, without spaces around it")
    return httpx.AsyncClient(
        auth=(settings.username, password or "") if settings.username else None,
        headers=settings.headers | ({"Authorization": f"Bearer {token}"} if token else {}),
        verify=ssl.create_default_context(cafile=settings.ca_file) if settings.ca_file else _system_trust(),
        follow_redirects=True,
        trust_env=False,
        timeout=None,
    )


async def fetch(
    client: httpx.AsyncClient, request: httpx.Request, settings: WebSettings, limit: float
) -> bytes:
    """The body of a successful answer, which must be complete within `limit` seconds."""
    body = bytearray()
    try:
        async with asyncio.timeout(limit):
            response = await client.send(request, stream=True)
            try:
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if len(body) > MAX_BODY:
                        raise WebError(settings, f"the answer is larger than {MAX_BODY >> 20} MiB", 413)
            finally:
                await response.aclose()
    except TimeoutError:
        raise WebError(settings, f"no complete answer in {limit:g} s") from None
    except httpx.HTTPError as error:
        raise WebError(settings, text_of(error)) from None
    if not response.is_success:
        said = " ".join(body[:300].decode(errors="replace").split())
        raise WebError(settings, f"HTTP {response.status_code} {said}", response.status_code)
    return bytes(body)

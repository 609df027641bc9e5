"""A process that sends letters to one service. Apprise takes 37 MiB, and may block for long.

It reads JSON Lines: the URL, and then letters. It answers each with null, or with what went wrong.
"""

import logging
import re
import sys
from urllib.parse import unquote

import apprise
import msgspec
from apprise.plugins.pagerduty import NotifyPagerDuty

from vigild.daemon.notify.letter import Letter


def main() -> None:
    url = msgspec.json.decode(sys.stdin.buffer.readline(), type=str)
    asset = apprise.AppriseAsset()
    asset.app_id = asset.app_desc = "vigild"
    service = apprise.Apprise.instantiate(url, asset=asset)
    if service is None:
        return _answer("Apprise does not accept the URL: check its scheme and its parts")
    if "overflow=" not in url:  # A service may refuse a long text for good.
        service.overflow_mode = apprise.OverflowMode.TRUNCATE
    _answer(None)
    for line in sys.stdin.buffer:
        problem = _send(service, msgspec.json.decode(line, type=Letter))
        _answer(problem and without_secrets(problem, url))
    return None


def _send(service: apprise.NotifyBase, letter: Letter) -> str | None:
    if isinstance(service, NotifyPagerDuty):  # So that a situation is one incident there, and resolves it.
        service.action, service.dedup = "map", letter.key
    with apprise.LogCapture(level=logging.WARNING, fmt="%(message)s") as warnings:  # type: ignore[no-untyped-call]
        if apprise.Apprise(service).notify(letter.body, letter.title, letter.type, apprise.NotifyFormat.TEXT):
            return None
        return " ".join(warnings.getvalue().split()) or "the service did not take it"


def without_secrets(text: str, url: str) -> str:
    """Any word of a URL may be a secret.

    >>> without_secrets("Cannot post to s3cret at example: error 500", "ntfy://example/s3cret")
    'Cannot post to … at …: error 500'
    """
    secret = url.partition("://")[2]
    words = set(re.findall(r"[^\W_]+", f"{secret} {unquote(secret)}"))
    return re.sub(r"[^\W_]+", lambda word: "…" if word[0] in words else word[0], text)[:300]


def _answer(problem: str | None) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(problem) + b"\n")
    sys.stdout.flush()


if __name__ == "__main__":
    main()

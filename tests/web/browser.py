"""Chromium, kept to loopback."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

HOSTILE = "</script><!--<img src=x onerror=alert(1)>\"'&#{x}"
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

expect.set_options(timeout=30_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


def token_of(daemon):
    return (daemon.state / "token").read_text().strip()


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")

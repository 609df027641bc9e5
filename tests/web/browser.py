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


def unlock(page, token):
    page.get_by_label("Token").fill(token)
    page.get_by_label("Token").press("Enter")


def drag(page, selector, start, end):
    """Across an element, between these shares of its width."""
    page.locator(selector).first.scroll_into_view_if_needed()
    box = page.locator(selector).first.bounding_box()
    page.mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()


def token_of(daemon):
    return (daemon.state / "token").read_text().strip()


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")

import pytest

from tests.daemons import PIPED, daemon
from tests.web.browser import chromium


@pytest.fixture
def upset(tmp_path):
    with daemon(tmp_path, PIPED) as running:
        running.warm_up()
        running.upset()
        yield running


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A browser tab. A script error or a breach of the page's own policy fails the test."""
    problems = []
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
    assert not problems

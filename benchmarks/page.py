"""How fast the state explorer answers with 1,000 streams."""

import json
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import numpy as np

from benchmarks._shared import table
from tests.daemons import daemon
from tests.servers import wait_for
from tests.web.browser import chromium

STREAMS = 1000
WARMUP = 30
SETTINGS = f'[streams.s]\nsource = "pipe"\nby = ["device"]\nwarmup = {WARMUP}\n'
DRAWN = """new MutationObserver(() => {
    if (document.querySelector(".map")) window.drawn ??= performance.now();
}).observe(document, {childList: true, subtree: true})"""


def samples(device, rows):
    return [{"device": device, **{f"x{i}": value for i, value in enumerate(row)}} for row in rows.tolist()]


def fetch(url):
    opener = build_opener(ProxyHandler({}))
    start = time.perf_counter()
    opener.open(url).read()
    return 1000 * (time.perf_counter() - start)


def load(browser, url):
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(DRAWN)
        page.goto(url)
        page.locator(".map").wait_for()
        return page.evaluate("window.drawn")


def main():
    random = np.random.default_rng(0)
    with TemporaryDirectory() as folder, daemon(Path(folder), SETTINGS) as running, chromium() as browser:
        for number in range(STREAMS - 1):
            running.process.stdin.writelines(
                json.dumps(sample) + "\n"
                for sample in samples(f"pump{number}", random.random((WARMUP + 5, 10)))
            )
        upheavals = random.choice([-100, 0, 100], (300, 38), p=[0.05, 0.9, 0.05]).repeat(10, axis=0)
        running.send(
            *samples("busy", np.vstack([np.zeros((1000, 38)), upheavals]) + random.random((4000, 38)))
        )
        wait_for(lambda: running.metric("vigild_samples_total", stream="s/busy") == 4000, 120)
        busy = f"a stream of {running.metric('vigild_categories', stream='s/busy'):.0f} states"
        cases = {
            "list of streams": lambda: fetch(f"{running.url}/api/streams"),
            "a quiet stream": lambda: fetch(f"{running.url}/api/stream?name=s/pump0"),
            busy: lambda: fetch(f"{running.url}/api/stream?name=s/busy"),
            "Chromium, empty cache to page built: a quiet stream": lambda: load(
                browser, f"{running.url}/#stream=s/pump0"
            ),
            f"the same: {busy}": lambda: load(browser, f"{running.url}/#stream=s/busy"),
        }
        timings = {name: [case() for _ in range(7)] for name, case in cases.items()}
        running.lines.clear()
    rows = [(name, f"{statistics.median(ms):.0f}", f"{max(ms):.0f}") for name, ms in timings.items()]
    table(f"The state explorer with {STREAMS:,} streams", ["request", "median, ms", "slowest, ms"], rows)


if __name__ == "__main__":
    main()

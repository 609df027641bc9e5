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
RUNS = range(9)
SETTINGS = f'[streams.s]\nsource = "pipe"\nby = ["device"]\nwarmup = {WARMUP}\n'
# A task that is queued in a frame runs once that frame has been laid out and painted.
WATCH = """window.times = new Promise((done) => new MutationObserver((_, observer) => {
    if (!document.querySelector(".map, body > pre")) return;
    observer.disconnect();
    const built = performance.now();
    requestAnimationFrame(() => setTimeout(() => done([built, performance.now()])));
}).observe(document, {childList: true, subtree: true}))"""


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
        page.add_init_script(WATCH)
        page.goto(url)
        return page.evaluate("window.times")


def spread(times):
    times = list(times)
    return f"{statistics.median(times):.0f} ({max(times):.0f})"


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
        requests = {
            "list of streams": "api/streams",
            "a quiet stream": "api/stream?name=s/pump0",
            busy: "api/stream?name=s/busy",
        }
        answers = [
            (name, spread(fetch(f"{running.url}/{path}") for _ in RUNS)) for name, path in requests.items()
        ]
        pages = {
            "a line of text, for comparison": "healthz",
            "the list, and a quiet stream": "#stream=s/pump0",
            f"the list, and {busy}": "#stream=s/busy",
            "the list, and its most urgent stream": "",
        }
        loads = [
            (name, *map(spread, zip(*(load(browser, f"{running.url}/{path}") for _ in RUNS), strict=True)))
            for name, path in pages.items()
        ]
        running.lines.clear()
    table(
        f"The state explorer with {STREAMS:,} streams: median ms (slowest)", ["request", "answered"], answers
    )
    table("The same in Chromium, from an empty cache", ["page", "built", "painted"], loads)


if __name__ == "__main__":
    main()

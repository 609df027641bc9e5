"""How fast the state explorer answers with 1,000 streams, and what its evidence costs a healthy one."""

import json
import statistics
import time
import timeit
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

import numpy as np

from benchmarks._shared import table
from tests.daemons import daemon
from tests.servers import wait_for
from tests.web.browser import chromium
from vigild import Detector
from vigild.daemon.evidence.witness import Witness

STREAMS = 1000
WARMUP = 30
RUNS = range(9)
SETTINGS = f'[streams.s]\nsource = "pipe"\nby = ["device"]\nwarmup = {WARMUP}\n'
# A task that is queued in a frame runs once that frame has been laid out and painted.
WATCH = """window.times = new Promise((done) => new MutationObserver((_, observer) => {
    if (!document.querySelector(".map, .census, body > pre")) return;
    observer.disconnect();
    const built = performance.now();
    const painted = () => new Promise((then) => requestAnimationFrame(() => setTimeout(then)));
    const now = () => performance.now();
    painted().then(now).then((first) => painted().then(painted).then(() => done([built, first, now()])));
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


def evidence_costs():
    detector = Detector(warmup=100)
    detector.observe_many(np.random.default_rng(0).random((500, 10)))
    outlook = detector.outlook()
    tracemalloc.start()
    witnesses = [Witness() for _ in range(STREAMS)]
    for witness in witnesses:
        witness.see(0.0, outlook)
    size = tracemalloc.get_traced_memory()[0] / STREAMS
    tracemalloc.stop()
    calls = {"µs for the outlook": detector.outlook, "µs to keep it": lambda: witness.see(0.0, outlook)}
    times = [(name, f"{100 * min(timeit.repeat(call, number=10_000)):.2f}") for name, call in calls.items()]
    return [("bytes", f"{size:.0f}"), *times]


def main():
    table("Evidence on a healthy stream of 10 features", ["cost", "each stream or sample"], evidence_costs())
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
            "the fleet": "api/fleet",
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
            "the list, and the fleet": "",
        }
        loads = [
            (name, *map(spread, zip(*(load(browser, f"{running.url}/{path}") for _ in RUNS), strict=True)))
            for name, path in pages.items()
        ]
        running.lines.clear()
    table(
        f"The state explorer with {STREAMS:,} streams: median ms (slowest)", ["request", "answered"], answers
    )
    table(
        "The same in Chromium, from an empty cache",
        ["page", "built", "painted", "with curves and whole lists"],
        loads,
    )


if __name__ == "__main__":
    main()

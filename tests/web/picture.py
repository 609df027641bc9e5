"""Remake the manual's picture from the lab's recordings: `python -m tests.web.picture`."""

import csv
import gzip
import time
from base64 import b64encode
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.daemons import daemon
from tests.web.browser import chromium

ROOT = Path(__file__).parents[2]
SETTINGS = '[streams.lab]\nsource = "pipe"\nby = ["host"]\nwarmup = 600\ngauges = ["*"]\nexclude = ["time"]\n'
WIDTH = 1360
FAULT = "refused_connections"
INTO_FAULT = 20  # Rows.


def recording(name):
    with gzip.open(ROOT / f"lab/recordings/{name}.csv.gz", "rt", newline="") as file:
        return list(csv.DictReader(file))


def onsets(rows, fault):
    return [row for row in range(1, len(rows)) if rows[row]["fault"] == fault != rows[row - 1]["fault"]]


def incident_at(running, moment):
    incidents = running.get("/api/stream?name=lab/server").json()["incidents"]
    return next(each["id"] for each in incidents if each["start"] <= moment + INTO_FAULT)


def play(running, host, rows, end):
    running.send(
        *(
            {name: float(text) for name, text in row.items() if text and name not in ("timestamp", "fault")}
            | {"host": host, "time": moment}
            for moment, row in enumerate(rows, end - len(rows))
        )
    )


def shot(page):
    """The page down to its incidents, as an image element."""
    page.locator(".plot canvas").first.wait_for()
    last = page.locator(".incidents").bounding_box()
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + 12}
    image = b64encode(page.screenshot(clip=clip)).decode()
    return f'<img style="display: block" src="data:image/png;base64,{image}">'


def main():
    with (
        TemporaryDirectory() as folder,
        daemon(Path(folder), SETTINGS, node="hub") as running,
        chromium() as browser,
    ):
        now, server, gateway = int(time.time()), recording("weaker"), recording("stronger")
        first, second = onsets(server, FAULT)
        start, named = now - second - INTO_FAULT, first + 100
        play(running, "server", server[:named], start + named)
        running.json("label", "no backend", "--incident", incident_at(running, start + first))
        play(running, "server", server[named : second + INTO_FAULT], now)
        play(running, "gateway", gateway[: onsets(gateway, FAULT)[0] + INTO_FAULT], now)
        play(running, "standby", server[:700], now)
        play(running, "new", server[:200], now)
        page = browser.new_page(viewport={"width": WIDTH, "height": 2400})
        page.goto(running.url)
        fleet = shot(page)
        resolved = incident_at(running, start + onsets(server, "bulk_transfer")[1])
        page.goto(f"{running.url}/#stream=lab/server&incident={resolved}")
        page.locator(".timeline").wait_for()
        stream = shot(page)
        running.lines.clear()
        both = browser.new_page(viewport={"width": WIDTH, "height": 100})
        both.set_content(f'<body style="margin: 0">{fleet}{stream}')
        both.screenshot(path=ROOT / "docs/explorer.png", full_page=True)


if __name__ == "__main__":
    main()

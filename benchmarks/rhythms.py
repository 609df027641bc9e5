"""False incidents on healthy simulated hosts, week by week."""

from collections import Counter

from benchmarks._shared import table
from lab.scoring import openings
from lab.simulator import DAY, FEATURES, START, chunks
from vigild import Detector

WEEKS = 4


def incidents_by_week(interval: float, seed: int, weeks: int = WEEKS) -> list[int]:
    detector = Detector()
    alerts = [
        alert
        for times, rows in chunks(7 * weeks, interval, seed)
        for _, alert in detector.observe_many(rows, times, names=FEATURES).alerts
    ]
    opened = Counter((alert.time - START) // (7 * DAY) for alert in openings(alerts))
    return [opened[week] for week in range(weeks)]


def row(interval: float, seed: int) -> list[object]:
    first, *later = incidents_by_week(interval, seed)
    return [f"{interval} s", seed, first, *later, f"{sum(later) / len(later):.1f}"]


if __name__ == "__main__":
    table(
        "False incidents on a healthy simulated host, default settings",
        ["interval", "seed", *(f"week {week + 1}" for week in range(WEEKS)), "a week after the first"],
        (row(interval, seed) for interval in (60, 10, 1) for seed in range(3)),
    )

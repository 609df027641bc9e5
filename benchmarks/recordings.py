"""The lab's recordings through a Detector with default settings."""

from benchmarks._shared import table
from lab.offline import replay
from lab.recording import RECORDINGS, Recording

if __name__ == "__main__":
    totals = {
        path.name: replay(Recording.read(path)).totals() for path in sorted(RECORDINGS.glob("*.csv.gz"))
    }
    table(
        "Recordings of the network lab, network features only",
        ["recording", *next(iter(totals.values()))],
        ([name, *figures.values()] for name, figures in totals.items()),
    )

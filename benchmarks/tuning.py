"""What each mechanism and each tuned number of the detector is worth, on a folder of labelled recordings.

A cell is event F1 / average precision (AP). `benchmarks/_scoring.py` gives the folder's layout.
"""

import argparse
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean
from typing import Any, get_args

import msgspec

from benchmarks._scoring import Quality, Recording, Tally, labelled_sets, quality, read, tally
from benchmarks._shared import table
from vigild import Detector
from vigild.detection.tuning import Tuning

DEFAULTS = Tuning()
TYPES = {field.name: field.type for field in msgspec.structs.fields(Tuning)}
STEP = 0.3
SHARES = ("rate", "quantile", "vigilance", "share", "side")  # endings of the names that must stay under 1
LARGEST_SHARE = 0.99
LEAST_GAIN = 0.002  # A smaller one is a page or two, and so mostly chance.
MOST_MOVES = 3
NEVER = 10**6
WITHOUT: dict[str, dict[str, float]] = {
    "the predictor's learning": {"learning_rate": 0},
    "the rhythm": {"rhythm_days": 0},
    "the drift's record": {"drift_weight": 0},
    "the other records": {"record_weight": 0},
    "any record": {"drift_weight": 0, "record_weight": 0},
    "the watch for shifts": {"shift": NEVER},
    "wider bands in an unsettled stream": {"unsettled": 0},
    "wider bands for quick samples": {"hurry": 0},
    "the watch for creep": {"creep": NEVER},
    "the bands' floor": {"band_floor": 0},
    "the other side's share": {"other_side": 0},
    "wider scales in youth": {"band_youth": 0, "record_youth": 0},
    "the cap": {"cap": NEVER},
    "the calm crowd": {"band_crowd": 0, "record_crowd": 0},
    "lone features out of range": {"lasting": NEVER},
    "news of growth": {"growth": NEVER},
    "learning from blips": {"blip": 0},
    "accepting a new usual": {"accept_days": NEVER},
    "daily habits": {"routine_days": NEVER},
    "routine by visits or share": {"routine_visits": NEVER, "routine_share": NEVER},
    "overstay": {"overstay": NEVER},
}

Changes = Mapping[str, Any]


def tuned(changes: Changes) -> Tuning:
    return msgspec.structs.replace(DEFAULTS, **changes)


def described(changes: Changes) -> str:
    return ", ".join(f"{name} {value:g}" for name, value in changes.items()) or "none"


def moves() -> dict[str, list[Changes]]:
    """For each number, the changes that take it down and up."""
    found: dict[str, list[Changes]] = {}
    for name, kind in TYPES.items():
        if kind in (int, float) and (value := getattr(DEFAULTS, name)):
            step = max(round(STEP * value), 1) if kind is int else STEP * value
            most = LARGEST_SHARE if name.endswith(SHARES) and value < 1 else float("inf")
            found[name] = [{name: value - step}, {name: min(value + step, most)}]
    return found


def replay(path: Path, recording: Recording, tunings: Sequence[Tuning]) -> list[tuple[Tally, float]]:
    """Each tuning's tally and CPU seconds."""
    samples, results = read(path), []
    for tuning in tunings:
        start = time.process_time()
        try:
            detector = Detector(recording.warmup or None, tuning=tuning)
            verdicts = detector.observe_many(samples.values, samples.times, names=samples.names)
        except Exception as error:
            error.add_note(f"in {path}, with {tuning}")
            raise
        seconds = time.process_time() - start
        results.append((tally(recording, verdicts), seconds))
    return results


class Bench:
    """Runs each tuning on each set once, and keeps the results."""

    def __init__(self, folder: Path, sets: dict[str, list[Recording]], jobs: int) -> None:
        self.folder, self.sets, self.jobs = folder, sets, jobs
        self.qualities: dict[tuple[Tuning, str], Quality] = {}
        self.seconds: dict[tuple[Tuning, str], float] = {}

    def run(self, wanted: Mapping[str, Iterable[Changes]]) -> None:
        """These changes on these sets, and the defaults to compare them with."""
        with ProcessPoolExecutor(self.jobs) as pool:
            started = []
            for name, changes in wanted.items():
                tunings = [
                    each for each in {DEFAULTS, *map(tuned, changes)} if (each, name) not in self.qualities
                ]
                recordings = self.sets[name] if tunings else []
                runs = [pool.submit(replay, self.folder / each.file, each, tunings) for each in recordings]
                started.append((name, tunings, runs))
            for name, tunings, runs in started:
                by_tuning = zip(*(run.result() for run in runs), strict=True)
                for tuning, results in zip(tunings, by_tuning, strict=True):
                    self.qualities[tuning, name] = quality([counts for counts, _ in results])
                    self.seconds[tuning, name] = sum(seconds for _, seconds in results)

    def run_everywhere(self, changes: Iterable[Changes]) -> None:
        self.run(dict.fromkeys(self.sets, tuple(changes)))

    def mean(self, changes: Changes, sets: Iterable[str]) -> Quality:
        return mean_of(self.qualities[tuned(changes), name] for name in sets)

    def gain(self, changes: Changes, sets: Sequence[str]) -> Quality:
        changed, default = self.mean(changes, sets), self.mean({}, sets)
        return Quality(changed.f1 - default.f1, changed.ap - default.ap)

    def header(self) -> list[str]:
        return [*self.sets, "mean", "change"]

    def cells(self, changes: Changes) -> list[str]:
        each = [cell(self.mean(changes, [name])) for name in self.sets]
        return [*each, cell(self.mean(changes, self.sets)), cell(self.gain(changes, list(self.sets)), "+")]


def mean_of(qualities: Iterable[Quality]) -> Quality:
    return Quality(*map(fmean, zip(*qualities, strict=True)))


def cell(figures: Quality, sign: str = "") -> str:
    return f"{figures.f1:{sign}.3f} / {figures.ap:{sign}.3f}"


def defaults(bench: Bench) -> None:
    bench.run_everywhere([])
    table("The defaults.", bench.header()[:-1], [bench.cells({})[:-1]])


def mechanisms(bench: Bench) -> None:
    bench.run_everywhere(WITHOUT.values())
    rows = ([name, *bench.cells(changes)] for name, changes in WITHOUT.items())
    table("Each mechanism switched off.", ["without", *bench.header()], rows)


def all_moves() -> Iterator[Changes]:
    return (move for pair in moves().values() for move in pair)


def numbers(bench: Bench) -> None:
    bench.run_everywhere(all_moves())
    rows = ([described(move), *bench.cells(move)] for move in all_moves())
    table(f"Each number moved by {STEP:.0%}.", ["move", *bench.header()], rows)


def helpful_moves(bench: Bench, sets: Sequence[str]) -> Changes:
    """The few moves that on their own most raise the mean of F1 and AP. Many together would overshoot."""

    def worth(move: Changes) -> float:
        return fmean(bench.gain(move, sets))

    best = sorted((max(pair, key=worth) for pair in moves().values()), key=worth)[-MOST_MOVES:]
    return {name: value for move in best if worth(move) > LEAST_GAIN for name, value in move.items()}


def left_out(bench: Bench) -> None:
    if len(bench.sets) < 2:
        print("Leaving a set out needs two or more.\n")
        return
    bench.run_everywhere(all_moves())
    choices = {
        name: helpful_moves(bench, [each for each in bench.sets if each != name]) for name in bench.sets
    }
    bench.run({name: [choice] for name, choice in choices.items()})
    scores = {name: bench.mean(choice, [name]) for name, choice in choices.items()}
    rows = [
        [name, cell(bench.mean({}, [name])), cell(scores[name]), described(choices[name])] for name in scores
    ]
    rows.append(["mean", cell(bench.mean({}, bench.sets)), cell(mean_of(scores.values())), ""])
    title = "The moves that help the other sets, made together and scored on the set left out."
    table(title, ["left out", "defaults", "with the moves", "moves"], rows)


def predictors(bench: Bench) -> None:
    choices = [{"predictor": name} for name in get_args(TYPES["predictor"])]
    bench.run_everywhere(choices)
    rows = []
    for choice in choices:
        seconds = sum(bench.seconds[tuned(choice), name] for name in bench.sets)
        rows.append([choice["predictor"], *bench.cells(choice), f"{seconds:.2f}"])
    table(
        "Each predictor, and the whole detector's time with it.",
        ["predictor", *bench.header(), "CPU s"],
        rows,
    )


PARTS = {part.__name__: part for part in (defaults, mechanisms, numbers, left_out, predictors)}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.tuning", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help="holds manifest.json")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS), help="default: all")
    parser.add_argument("--sets", nargs="+", metavar="SET", help="default: all that have labelled incidents")
    parser.add_argument("--skip", nargs="+", metavar="SET", default=[], help="leave these sets out")
    parser.add_argument("--files", type=int, metavar="N", help="only each set's first N that have incidents")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="default: one a core")
    options = parser.parse_args()
    if options.folder is None:  # As `python -m benchmarks` runs it.
        print("Skipped: this needs labelled data. See `python -m benchmarks.tuning --help`.")
        return
    if options.jobs < 1 or (options.files is not None and options.files < 1):
        parser.error("--jobs and --files must be at least 1")
    try:
        known = labelled_sets(options.folder)
    except (OSError, ValueError) as error:
        parser.error(f"cannot read the manifest: {error}")
    sets = {name: known.get(name, []) for name in options.sets or known if name not in options.skip}
    if not sets or not all(sets.values()):
        parser.error(f"choose from the sets with labelled incidents: {', '.join(known) or 'there are none'}")
    if options.files:
        sets = {name: [each for each in its if each.incidents][: options.files] for name, its in sets.items()}
    bench = Bench(options.folder, sets, options.jobs)
    for part in options.parts:
        PARTS[part](bench)


if __name__ == "__main__":
    main()

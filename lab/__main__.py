"""The lab's command line."""

import signal
import sys
import tempfile
from argparse import ArgumentParser
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from lab import live, offline
from lab.faults import FAULTS, MAX_INTENSITY
from lab.plan import PLANS
from lab.recording import RECORDINGS, Recording
from lab.scoring import VIEWS, Score
from vigild.cli.arguments import Option, bind, choose
from vigild.collectors.host import MACHINE_FEATURES
from vigild.errors import UserError

if TYPE_CHECKING:
    FaultName = str
else:
    FaultName = Literal[tuple(FAULTS)]
Intensity = Annotated[float, Option(above=0, most=MAX_INTENSITY)]


def run(
    *plans: str,
    again: Intensity = 2,
    unlabelled: FaultName | None = None,
) -> None:
    """Run the lab against a live daemon, record it and print the scores. Needs root.

    Parameters
    ----------
    plans
        Of detection, diagnosis and idle. Each runs in a lab of its own, all at once. Default: all three.
    again
        The intensity at which faults return.
    unlabelled
        A fault that gets no label, and so should stay unknown when it returns.
    """
    if unknown := set(plans) - set(PLANS):
        raise UserError(f"there is no plan {min(unknown)!r}: choose from {', '.join(PLANS)}")
    # The labs end with this process, and the handler that Polars installs would not wake it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    jobs = {}
    with ThreadPool(len(PLANS)) as pool:
        for name in dict.fromkeys(plans or PLANS):
            plan = PLANS[name]
            plan = replace(plan, intensities=(1, again)[: len(plan.intensities)])
            folder = Path(tempfile.mkdtemp(prefix=f"vigild-lab-{name}-"))
            print(f"{name}: {plan.seconds / 60:.0f} minutes, recording in {folder}", file=sys.stderr)
            jobs[plan.seconds, name] = pool.apply_async(live.run, (plan, folder, unlabelled))
        for (_, name), job in sorted(jobs.items()):
            _print(name, job.get())


def score(*recordings: Path, unlabelled: FaultName | None = None) -> None:
    """Play recordings through a Detector and print the same scores.

    Parameters
    ----------
    recordings
        Default: those that come with the lab.
    unlabelled
        A fault that gets no label, and so should stay unknown when it returns.
    """
    for path in recordings or sorted(RECORDINGS.glob("*.csv.gz")):
        recording = Recording.read(path)
        views = VIEWS if set(MACHINE_FEATURES) & set(recording.names) else ["network"]
        _print(path.name, {view: offline.replay(recording, view, unlabelled) for view in views})


def _print(title: str, scores: dict[str, Score]) -> None:
    for view, result in scores.items():
        print(f"## {title}, {view} features\n\n{result.markdown()}\n", flush=True)


COMMANDS = {
    "run": (run, "Run the lab against a live daemon."),
    "score": (score, "Score recordings of it."),
}

if __name__ == "__main__":
    parser = ArgumentParser("python -m lab", description="Measure vigild against scripted network faults.")
    chosen = choose(parser, {name: summary for name, (_, summary) in COMMANDS.items()}, sys.argv[1:])
    try:
        bind(f"{parser.prog} {chosen}", COMMANDS[chosen][0], sys.argv[2:])()
    except UserError as error:
        sys.exit(f"lab: {error}")

"""Run a replay's jobs, and commit their results only once all have succeeded."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from signal import SIGTERM, default_int_handler, signal

import msgspec

from vigild.cli.replay.crew import Start
from vigild.cli.replay.fleet import Sighting, settle
from vigild.cli.replay.job import Job, Results
from vigild.cli.replay.output import staged
from vigild.cli.replay.summary import Summary
from vigild.daemon.folder import DATABASE
from vigild.daemon.situations.report import Report
from vigild.detection.detector import Detector
from vigild.errors import UserError, reason_of


def run(
    job: Job, state: Path | None, output: Path | None, alerts: Path | None, report: Path | None
) -> Summary:
    _check_paths(job.files, [path for path in (state and state / DATABASE, output, alerts, report) if path])
    signal(SIGTERM, default_int_handler)  # So that drafts are removed, and workers stopped.
    try:
        with ExitStack() as stack:
            job.output = stack.enter_context(staged(output)) if output else None
            job.alerts = stack.enter_context(staged(alerts)) if alerts else None
            page = stack.enter_context(staged(report)) if report else None
            job.record = page is not None
            progress = stack.enter_context(_progress_bar())

            def conclude(results: Results) -> Summary:
                summary = Summary([outcome.summary for outcome in results.outcomes], results.notes)
                situations = _settle_situations(job, summary, results.sightings)
                if page:
                    from vigild.cli.replay.report import write

                    views = [outcome.view for outcome in results.outcomes if outcome.view]
                    write(page, job, state, summary, views, situations)
                return summary

            if state:
                return _run_on_state(job, state, progress, conclude)
            apart = not (job.stream or job.named)
            if apart and len(job.files) > 1:
                from vigild.cli.replay.parallel import play_apart

                return conclude(play_apart(job, progress))
            job.fallback = job.files[0].name if apart else job.fallback
            return conclude(job.play(progress))
    except OSError as error:
        raise UserError(f"cannot write the results: {reason_of(error)}") from None


def _run_on_state(
    job: Job, state: Path, progress: Callable[[float], None], conclude: Callable[[Results], Summary]
) -> Summary:
    from vigild.daemon.store import Store
    from vigild.daemon.stream import Extras

    with Store(state, create=True, frozen=job.frozen) as store:
        known = store.names()
        assumed = len(known) == 1 and not (job.stream or job.named)
        if assumed:
            [job.fallback] = known

        extras: dict[str, Extras] = {}

        def load(name: str) -> Start:
            if job.frozen and name not in known:
                raise UserError(
                    f"{state} has no stream {name!r}. Pass --stream with one of: {', '.join(known)}"
                )
            detector = store.load(name, **job.keywords)
            if job.frozen:
                detector.silence(None)
            saved = store.extras(name)
            extras[name] = msgspec.msgpack.decode(saved, type=Extras) if saved else Extras()
            return Start(detector.snapshot(), extras[name].notes)

        job.save = not job.frozen
        results = job.play(progress, load)
        for outcome in results.outcomes:
            if (assumed or job.frozen) and outcome.known and outcome.met.isdisjoint(outcome.known):
                name = outcome.summary.stream
                raise UserError(
                    f"stream {name!r} in {state} has none of these features: pass another --stream"
                )
        if job.frozen:
            results.notes.append("With --frozen, no new faults are looked for: only labelled ones can alert.")
        summary = conclude(results)
        if job.save:
            with store.transaction() as transaction:
                for outcome in results.outcomes:
                    name = outcome.summary.stream
                    if outcome.field_notes is not None:
                        extras[name].notes = outcome.field_notes
                    detector = Detector.restore(outcome.snapshot, **job.keywords)
                    transaction.save(name, detector, msgspec.msgpack.encode(extras[name]))
            summary.notes.append(f"Saved in {state}, where a daemon continues any stream of the same name.")
    return summary


def _settle_situations(job: Job, summary: Summary, sightings: list[Sighting]) -> list[Report]:
    reports = settle(sightings, job.rules, job.output if len(summary.streams) > 1 else None, job.alerts)
    incidents = len({(alert.stream, alert.incident) for alert, _ in sightings if alert.in_open_incident})
    if len(reports) < incidents:
        widest = max(reports, key=lambda report: report.count)
        summary.notes.append(
            f"Incidents that began together page once: {incidents:,} make {len(reports):,} "
            f"situation{'s' * (len(reports) > 1)}. The widest is {widest.situation}: {widest.summary}"
        )
    return reports


def _check_paths(inputs: list[Path], outputs: list[Path]) -> None:
    for path in inputs:
        if not path.exists():
            raise UserError(f"{path}: no such file")
    taken = {os.path.realpath(path) for path in inputs}
    for path in outputs:
        if os.path.realpath(path) in taken:
            raise UserError(f"{path} is already an input or an output of this run: choose another name")
        taken.add(os.path.realpath(path))


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], None]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=5) as bar:
        task = bar.add_task("Replaying", total=1)
        yield lambda done: bar.update(task, completed=done)

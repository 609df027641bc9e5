"""Run a replay's jobs, and commit their results only once all have succeeded."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from signal import SIGTERM, default_int_handler, signal
from typing import Any

import msgspec

from vigild.cli.replay.fleet import Sighting, settle
from vigild.cli.replay.job import Job
from vigild.cli.replay.output import staged
from vigild.cli.replay.summary import Summary
from vigild.daemon.folder import DATABASE
from vigild.daemon.situations.report import Report
from vigild.detection.detector import Detector
from vigild.errors import UserError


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

            def write_page(summary: Summary, views: list[Any], situations: list[Report]) -> None:
                if page:
                    from vigild.cli.replay.report import write

                    write(page, job, state, summary, views, situations)

            if state:
                return _run_on_state(job, state, progress, write_page)
            apart = not (job.stream or job.named)
            if apart and len(job.files) > 1:
                from vigild.cli.replay.parallel import play_apart

                summary, views, sightings = play_apart(job, progress)
            else:
                job.fallback = job.files[0].name if apart else job.fallback
                player, summary = job.play(progress)
                views, sightings = player.views(), player.fleet.seen
            write_page(summary, views, _settle_situations(job, summary, sightings))
            return summary
    except OSError as error:
        raise UserError(f"cannot write the results: {error.strerror or error}") from None


def _run_on_state(
    job: Job,
    state: Path,
    progress: Callable[[float], None],
    write_page: Callable[[Summary, list[Any], list[Report]], None],
) -> Summary:
    from vigild.daemon.store import Store
    from vigild.daemon.stream import Extras

    with Store(state, create=True, frozen=job.frozen) as store:
        known = store.names()
        assumed = len(known) == 1 and not (job.stream or job.named)
        if assumed:
            [job.fallback] = known

        extras: dict[str, Extras] = {}

        def load(name: str) -> tuple[Detector, dict[str, str]]:
            if job.frozen and name not in known:
                raise UserError(
                    f"{state} has no stream {name!r}. Pass --stream with one of: {', '.join(known)}"
                )
            detector = store.load(name, frozen=job.frozen, **job.keywords)
            if job.frozen:
                detector.silence(None)
            saved = store.extras(name)
            extras[name] = msgspec.msgpack.decode(saved, type=Extras) if saved else Extras()
            return detector, extras[name].notes

        player, summary = job.play(progress, load)
        for name, track in player.tracks.items():
            if (assumed or job.frozen) and track.known and track.met.keys().isdisjoint(track.known):
                raise UserError(
                    f"stream {name!r} in {state} has none of these features: pass another --stream"
                )
        if job.frozen:
            summary.notes.append("With --frozen, no new faults are looked for: only labelled ones can alert.")
        write_page(summary, player.views(), _settle_situations(job, summary, player.fleet.seen))
        if not job.frozen:
            with store.transaction() as transaction:
                for name, track in player.tracks.items():
                    notes = track.columns.notes if track.columns else extras[name].notes
                    changed = msgspec.structs.replace(extras[name], notes=notes)
                    transaction.save(name, track.detector, msgspec.msgpack.encode(changed))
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

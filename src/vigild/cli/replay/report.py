"""Hand a replay's figures, settings and notes to the report, as the terminal has them."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from vigild import __version__
from vigild.cli.replay.job import Job
from vigild.cli.replay.summary import StreamSummary, Summary, facts, span
from vigild.daemon.situations.report import Report
from vigild.daemon.web.recorder import Recording
from vigild.daemon.web.report import Backtest, Run, Totals, write_report


def write(
    path: Path,
    job: Job,
    state: Path | None,
    summary: Summary,
    recordings: Sequence[Recording],
    situations: Sequence[Report],
) -> None:
    title = ", ".join(file.name for file in job.files) or "Prometheus"
    run = Run(title, _totals(summary.streams), _settings(job, state), summary.notes, job.frozen)
    pairs = zip(recordings, summary.streams, strict=True)
    write_report(
        path, run, [Backtest(found, _totals([stream]), facts(stream)) for found, stream in pairs], situations
    )


def _totals(streams: Sequence[StreamSummary]) -> Totals:
    """The rates of several streams add up."""
    watched = [(stream, stream.watched_days) for stream in streams if stream.watched_days]
    return Totals(
        sum(stream.pages for stream in streams),
        sum(stream.critical_pages for stream in streams),
        max((days for _, days in watched), default=None),
        sum(stream.pages_per_day or 0 for stream, _ in watched) if watched else None,
        sum(stream.critical_pages / days for stream, days in watched) if watched else None,
    )


def _settings(job: Job, state: Path | None) -> dict[str, str]:
    keywords, fields = job.keywords, job.fields
    settings = {
        "warm-up": _warmup(keywords.get("warmup")),
        "sensitivity": f"{keywords.get('sensitivity', 1):g}",
        "ignore": ", ".join(keywords.get("ignore", ())),
        "direction": ", ".join(f"{name} {way}" for name, way in (keywords.get("direction") or {}).items()),
        "counter": ", ".join(fields.counters) if fields else "",
        "gauge": ", ".join(job.table.gauges),
        "label column": job.table.label_column,
        "stream column": job.table.stream_column,
        "time column": job.table.time_column,
        "time format": job.table.time_format,
        "severity rules": str(len(job.rules.severity) or ""),
        "state": state and f"{state}{', frozen' * job.frozen}",
        "vigild": __version__,
    }
    return {name: value for name, value in settings.items() if value}


def _warmup(warmup: int | timedelta | None) -> str:
    if isinstance(warmup, timedelta):
        return span(warmup / timedelta(days=1))
    return f"{warmup:,} samples" if warmup else "default"

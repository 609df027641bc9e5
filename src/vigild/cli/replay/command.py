"""The options of `vigild replay`, and what they mean together."""

import gc
import os
import re
import sys
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from vigild.cli.arguments import Option
from vigild.cli.replay.summary import as_json, describe
from vigild.cli.tables.options import TableOptions
from vigild.collectors.shared.fields.kinds import FieldSettings
from vigild.config.settings import Settings
from vigild.config.stream import Duration, StreamSettings
from vigild.errors import UserError

URL = re.compile(r"https?://")
Results = Option(group="Results")
Learning = Option(group="Learning")
Files = Option(group="Files")
Prometheus = Option(group="Prometheus")


def replay(
    *sources: str,
    output: Annotated[Path | None, Option(group="Results", short="-o")] = None,
    alerts: Annotated[Path | None, Results] = None,
    report: Annotated[Path | None, Results] = None,
    json: Annotated[bool, Results] = False,
    warmup: Annotated[str | None, Learning] = None,
    sensitivity: Annotated[float | None, Option(group="Learning", least=0.1, most=10)] = None,
    ignore: Annotated[list[str] | None, Learning] = None,
    counter: Annotated[list[str] | None, Files] = None,
    gauge: Annotated[list[str] | None, Files] = None,
    state: Annotated[Path | None, Learning] = None,
    frozen: Annotated[bool, Learning] = False,
    config: Annotated[Path | None, Learning] = None,
    stream: Annotated[str | None, Learning] = None,
    label_column: Annotated[str | None, Files] = None,
    stream_column: Annotated[str | None, Files] = None,
    time_column: Annotated[str | None, Files] = None,
    time_format: Annotated[str | None, Files] = None,
    decimal: Annotated[Literal[".", ","] | None, Files] = None,
    encoding: Annotated[str | None, Files] = None,
    query: Annotated[list[str] | None, Prometheus] = None,
    since: Annotated[str | None, Prometheus] = None,
    until: Annotated[str | None, Prometheus] = None,
    step: Annotated[str | None, Prometheus] = None,
) -> None:
    """Run recorded samples through the detector, and say what would have paged.

    Parameters
    ----------
    sources
        CSV, TSV, JSON Lines or Parquet files, compressed or not, or the URL of a Prometheus server.
    output
        Write each sample's verdict to this CSV file.
    alerts
        Write the alerts, whole, to this JSON Lines file.
    report
        Write a backtest report to this HTML file.
    json
        Print the summary as JSON.
    warmup
        Samples, or a duration such as 12h, to learn from before alerting.
    sensitivity
        From 0.1 to 10. Higher raises more alerts. [default: 1]
    ignore
        Leave out the columns that match this pattern. May be repeated.
    counter
        Learn the rate of the columns that match this pattern. May be repeated.
    gauge
        Learn these columns as they are, even if named like a counter or a clock. May be repeated.
    state
        Start from this state folder if it exists, and save to it.
    frozen
        Classify with --state as it is: learn and save nothing.
    config
        Take the stream's settings from this file.
    stream
        The stream's name in --state and --config. Several files are then parts of this one stream.
    label_column
        Teach the names in this column. "normal", "ok" and 0 are normal, and most others are faults.
    stream_column
        Keep a stream for each value of this column, such as a host name, if it is not found.
    time_column
        The column that holds the time, if it is not found.
    time_format
        day-first, month-first, s, ms, us, ns, spreadsheet, or a strftime pattern.
    decimal
        The decimal mark, if the file leaves it open.
    encoding
        The text encoding, if not UTF-8.
    query
        PromQL to replay, optionally named as NAME=QUERY. May be repeated.
    since
        Where the range starts: a duration ago, such as 14d, or an ISO time.
    until
        Where the range ends. [default: now]
    step
        The spacing of the samples. [default: the stream's interval, or 1m]
    """
    # Read when the libraries load. The Detector needs a core to itself, and more BLAS threads only spin.
    os.environ.setdefault("POLARS_MAX_THREADS", str(max(len(os.sched_getaffinity(0)) - 1, 1)))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # Importing makes many objects and no garbage.
    from vigild.cli.replay.fleet import Rules
    from vigild.cli.replay.job import DEFAULT_STREAM, Job
    from vigild.cli.replay.output import is_stdout
    from vigild.cli.replay.runner import run

    if frozen and not state:
        raise UserError("--frozen needs the --state to classify with")
    if state and len(sources) > 1 and not (stream or stream_column):
        raise UserError("with --state, several files must be parts of one stream: name it with --stream")
    settings: StreamSettings = FieldSettings(source="replay")
    keywords: dict[str, Any] = {}
    rules = Rules()
    if config:
        name, settings, keywords, whole = _configured(config, stream)
        rules = Rules(whole.severity, whole.depends)
        stream = name if state or len(sources) < 2 else stream
    keywords["ignore"] = ignored = (*settings.ignore, *(ignore or ()))
    if sensitivity:
        keywords["sensitivity"] = sensitivity
    if warmup:
        keywords["warmup"] = _warmup(warmup)

    gauges = (*(settings.gauges if isinstance(settings, FieldSettings) else ()), *(gauge or ()))
    table = TableOptions(
        time_column, time_format, label_column, stream_column, decimal, encoding, ignored, gauges
    )
    files = [Path("/dev/stdin" if source == "-" else source) for source in sources]
    job = Job(files, table, stream, keywords, frozen, named=stream_column is not None, rules=rules)
    if query or since or until or step or any(map(URL.match, sources)):
        from vigild.cli.replay.prometheus import plan_range

        job.files, job.named = [], True
        job.range = plan_range(sources, settings, stream or DEFAULT_STREAM, query or [], since, until, step)
    elif sources:
        job.fields = _fields(settings, counter or [], gauge or [])
    else:
        raise UserError("name a file to replay, or a Prometheus range with --since")
    summary = run(job, state, output, alerts, report)
    text = as_json(summary) if json else describe(summary)
    print(text, file=sys.stderr if is_stdout(output) or is_stdout(alerts) else sys.stdout)


def _fields(settings: StreamSettings, counters: list[str], gauges: list[str]) -> FieldSettings:
    if not isinstance(settings, FieldSettings):  # Such a source's samples are learned as they are.
        settings = FieldSettings(source="replay", gauges=() if counters else ("*",))
    return msgspec.structs.replace(
        settings, counters=(*settings.counters, *counters), gauges=(*settings.gauges, *gauges)
    )


def _warmup(text: str) -> int | timedelta:
    try:
        if text.isdecimal() and int(text) >= 2:
            return int(text)
        return timedelta(seconds=Duration.parse(text))
    except ValueError:
        raise UserError(
            f"--warmup takes 2 or more samples, or a duration such as 12h, not {text!r}"
        ) from None


def _configured(path: Path, stream: str | None) -> tuple[str, StreamSettings, dict[str, Any], Settings]:
    """The stream's name, its table, the Detector's keywords, and all the settings."""
    from vigild.daemon.settings import detector_options, load_settings

    settings = load_settings(path)
    if not stream and len(settings.streams) == 1:
        [stream] = settings.streams
    if not stream or (table := stream.partition("/")[0]) not in settings.streams:
        raise UserError(f"pass --stream with one of the streams in {path}: {', '.join(settings.streams)}")
    return stream, settings.streams[table], detector_options(settings)[table], settings

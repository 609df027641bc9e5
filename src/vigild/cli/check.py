"""`vigild check`: try the settings against the real sources, without touching the state."""

import asyncio
from collections import defaultdict
from contextlib import aclosing, suppress
from pathlib import Path
from typing import Annotated

import msgspec

from vigild.cli.arguments import Option
from vigild.cli.findings import BrokerReport, Dropped, Report, SourceReport, StreamReport, lines
from vigild.cli.output import print_json
from vigild.collectors.registry import find_source
from vigild.collectors.shared.fields.features import rate_name
from vigild.collectors.shared.fields.kinds import AS_RATE, AS_STATE, GAUGE, matcher
from vigild.collectors.shared.fields.words import words_key
from vigild.collectors.survey import Survey
from vigild.config.settings import Settings
from vigild.config.stream import Duration, StreamSettings
from vigild.daemon.settings import detector_options, load_settings
from vigild.errors import UserError, text_of

POLLS = 3  # Rates take two.


def check(
    *,
    config: Path | None = None,
    wait: Annotated[float, Option(above=0)] = 6,
    json: bool = False,
) -> None:
    """Connect to each source, and show what would be learned from it and what would not.

    Parameters
    ----------
    config
        The settings file. Default: /etc/vigild/vigild.toml, if it exists.
    wait
        Seconds to listen for.
    json
        Print everything, as JSON.
    """
    settings = load_settings(config)
    detector_options(settings)  # Reads the signatures, as the daemon would.
    report = asyncio.run(_check(settings, wait))
    if json:
        print_json(report)
    else:
        for line in lines(report, wait):
            print(line)
    if not report.ok:
        failed = [f"streams.{name}" for name, source in report.sources.items() if source.error]
        raise UserError(f"the settings are valid, but {', '.join(failed) or 'the broker'} failed")


async def _check(settings: Settings, wait: float) -> Report:
    sources = asyncio.gather(*(_try_source(settings, name, wait) for name in settings.streams))
    broker, reports = await asyncio.gather(_try_broker(settings, wait), sources)
    ok = not any(part and part.error for part in (broker, *reports))
    return Report(ok, broker, dict(zip(settings.streams, reports, strict=True)))


async def _try_broker(settings: Settings, wait: float) -> BrokerReport | None:
    if settings.mqtt is None:
        return None
    from vigild.daemon.broker import try_broker

    return BrokerReport(settings.mqtt.address, await try_broker(settings.mqtt, settings.node, wait))


async def _try_source(settings: Settings, name: str, wait: float) -> SourceReport:
    table, survey = settings.streams[name], Survey(name, settings.node, settings.mqtt)
    streams: defaultdict[str, StreamReport] = defaultdict(StreamReport)
    problem = None
    listening = asyncio.create_task(_listen(table, survey, streams))
    await asyncio.wait([listening], timeout=wait)
    listening.cancel()
    try:
        with suppress(asyncio.CancelledError):
            await listening
        if failed := [f"{target}: {why}" for target, why in sorted(survey.problems.items()) if why]:
            problem = f"{len(failed)} of {len(survey.problems)} targets failed. {'; '.join(failed)}"
        elif listening.cancelled() and not (survey.reached or streams):
            problem = f"no answer in {wait:g} s"
        elif hasattr(table, "interval") and not streams:  # A source that listens may have slow senders.
            problem = f"it answers, but gave no sample in {wait:g} s"
    except Exception as error:
        problem = text_of(error)

    for stream, unused in survey.unused.items():
        report = streams[stream]
        unlearned = {field: why for field, why in unused.items() if field not in report.features}
        report.fields = {field: why for field, why in unused.items() if why in (AS_RATE, AS_STATE)}
        report.ignored = {field: why for field, why in unlearned.items() if why != AS_STATE}
    ignored = matcher(table.ignore)
    for report in streams.values():
        report.ignored |= {feature: "in ignore" for feature in report.features if ignored(feature)}
        report.features = {key: value for key, value in report.features.items() if key not in report.ignored}
        rates = {rate_name(field) for field, why in report.fields.items() if why == AS_RATE}
        states = tuple(words_key(field) for field, why in report.fields.items() if why == AS_STATE)
        gauges = [name for name in report.features if name not in rates and not name.startswith(states)]
        report.fields = dict.fromkeys(gauges, GAUGE) | report.fields | report.ignored
    dropped = {reason: Dropped(count, survey.examples[reason]) for reason, count in survey.drops.items()}
    return SourceReport(
        table.source, problem, dict(sorted(streams.items())), dropped, sorted(survey.nodes), _warmup(table)
    )


def _warmup(table: StreamSettings) -> str:
    from vigild.detection.warmup import Warmup

    return Warmup(table.warmup_length()).describe(getattr(table, "interval", None))


async def _listen(table: StreamSettings, survey: Survey, streams: defaultdict[str, StreamReport]) -> None:
    interval = getattr(table, "interval", None)
    if polled := isinstance(interval, float):
        table = msgspec.structs.replace(table, interval=Duration(min(interval or 1, 1)))
    async with aclosing(find_source(table.source).collect(table, survey)) as samples:
        async for sample in samples:
            report = streams[sample.stream]
            if polled and report.samples == POLLS - 1:
                return
            survey.notes.setdefault(sample.stream, {})
            report.samples += 1
            report.features |= sample.values

"""Judge alerts against the truth, whether they came from a live daemon or from a replay."""

from collections.abc import Sequence
from dataclasses import dataclass

from lab.faults import FAULTS
from lab.plan import WARMUP
from lab.recording import Episode, Recording
from vigild.collectors.host import MACHINE_FEATURES
from vigild.detection.results import Alert

# Each view's ignored features. Whatever else runs on the machine disturbs the first view, but not the second.
VIEWS = {"all": (), "network": MACHINE_FEATURES}


@dataclass(frozen=True)
class Outcome:
    """What was said of one fault: `alerts` while it lasted, and the `incidents` opened before the next."""

    episode: Episode
    alerts: list[Alert]
    incidents: list[int]

    @classmethod
    def of(cls, episode: Episode, alerts: Sequence[Alert]) -> Outcome:
        return cls(
            episode,
            [
                alert
                for alert in alerts
                if alert.kind != "resolved" and episode.start < alert.time <= episode.end
            ],
            [alert.incident for alert in openings(alerts) if episode.start < alert.time <= episode.until],
        )

    @property
    def delay(self) -> float | None:
        return self.alerts[0].time - self.episode.start if self.alerts else None

    @property
    def caught(self) -> bool:
        """In time, and as one incident of its own."""
        in_time = self.delay is not None and self.delay <= FAULTS[self.episode.fault].due
        return in_time and self.incidents == [self.alerts[0].incident]

    @property
    def signatures(self) -> list[str]:
        """What the first alert suggested, and each later change of mind."""
        said = [
            " or ".join((found.name, *found.alternatives))
            if found and found.source == "signature"
            else "nothing"
            for found in (alert.diagnosis for alert in self.alerts)
        ]
        return list(dict.fromkeys(said))

    @property
    def signed(self) -> bool:
        return self.signatures[:1] == [FAULTS[self.episode.fault].signature]

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(alert.label for alert in self.alerts if alert.label))


def openings(alerts: Sequence[Alert]) -> list[Alert]:
    """The first alert of each incident."""
    firsts: dict[int, Alert] = {}
    for alert in alerts:
        if alert.incident:  # A notice belongs to none.
            firsts.setdefault(alert.incident, alert)
    return list(firsts.values())


def incident_to_label(episode: Episode, alerts: Sequence[Alert], unlabelled: str | None) -> int | None:
    """The operator labels a fault once, by the incident that first showed it."""
    seen = Outcome.of(episode, alerts).alerts
    return seen[0].incident if seen and not episode.repeat and episode.fault != unlabelled else None


class Score:
    def __init__(self, recording: Recording, alerts: Sequence[Alert], unlabelled: str | None = None) -> None:
        self.outcomes = [Outcome.of(episode, alerts) for episode in recording.episodes()]
        self.first = [outcome for outcome in self.outcomes if not outcome.episode.repeat]
        repeats = [outcome for outcome in self.outcomes if outcome.episode.repeat]
        self.taught = [outcome for outcome in repeats if outcome.episode.fault != unlabelled]
        self.untaught = [outcome for outcome in self.outcomes if outcome not in self.taught]

        self._warmed = recording.times[0] + WARMUP
        quiet_until = self.outcomes[0].episode.start if self.outcomes else recording.times[-1]
        self.quiet_minutes = max(0, quiet_until - self._warmed) / 60
        self.false = [alert for alert in openings(alerts) if alert.time <= quiet_until]

        self.caught = sum(outcome.caught for outcome in self.first)
        self.signed = sum(outcome.signed for outcome in self.first)
        self.named = sum(outcome.labels == [outcome.episode.fault] for outcome in self.taught)
        self.unknown = sum(not outcome.labels for outcome in self.untaught)

    def totals(self) -> dict[str, str]:
        return {
            "False incidents": f"{len(self.false)} in {self.quiet_minutes:.0f} quiet minutes",
            "Caught in time, one incident each": f"{self.caught} of {len(self.first)}",
            "Named by signature in the first alert": f"{self.signed} of {len(self.first)}",
            "Named by label on return": f"{self.named} of {len(self.taught)}",
            "Unknown while unlabelled": f"{self.unknown} of {len(self.untaught)}",
        }

    def markdown(self) -> str:
        lines = []
        if self.outcomes:
            lines += ["| fault | delay | incidents | signature | label |", "|---|---|---|---|---|"]
            lines += [*map(_row, self.outcomes), ""]
        lines += [f"- {name}: {total}" for name, total in self.totals().items() if total != "0 of 0"]
        lines += [
            f"- False at {alert.time - self._warmed:.0f} s after warm-up: {alert.summary}"
            for alert in self.false
        ]
        return "\n".join(lines)


def _row(outcome: Outcome) -> str:
    cells = (
        outcome.episode.fault + (", again" if outcome.episode.repeat else ""),
        "missed" if outcome.delay is None else f"{outcome.delay:.0f} s",
        str(len(outcome.incidents)),
        ", then ".join(outcome.signatures),
        ", then ".join(outcome.labels),
    )
    return f"| {' | '.join(cells)} |"

"""What the page and the report show of a stream."""

from typing import Literal, Self

import msgspec
import numpy as np

from vigild.daemon.web.incidents import Incident
from vigild.daemon.web.statemap import StateMap
from vigild.daemon.web.timeline import Track
from vigild.detection.detector import Detector
from vigild.detection.diagnosis.labels import LabelUse
from vigild.detection.results import Deviation, State, Status

TRAITS = 4
SLIGHT = 0.1  # A difference under this share of a state's largest does not set it apart.

# Most urgent first. A severity stands for the open incident's, or in a report for the worst.
Condition = Literal[
    "critical",
    "warning",
    "info",
    "set aside",
    "offline",
    "stopped",
    "unwatched",
    "silenced",
    "learning",
    "calm",
]


class StateView(State):
    """In place of all typical values, `traits` has those that truly differ from the commonest state's.

    A routine state counts as the commonest before any other. That one itself has its first few.
    """

    traits: list[Deviation]
    commonest: bool


class StreamView(msgspec.Struct):
    """`idle` is the seconds since the latest sample. A `node` is another daemon, whose stream this is."""

    name: str
    status: Status
    states: list[StateView]
    labels: list[LabelUse]
    tracks: list[Track]
    incidents: list[Incident]
    map: StateMap = msgspec.field(default_factory=StateMap)
    condition: Condition = "calm"
    idle: float = 0
    silence_reason: str = ""
    node: str | None = None

    @classmethod
    def of(cls, name: str, detector: Detector, tracks: list[Track], incidents: list[Incident]) -> Self:
        return cls(name, detector.status(), _states(detector), detector.diagnoser.labels(), tracks, incidents)


def _states(detector: Detector) -> list[StateView]:
    states, prototypes, features = detector.states(), detector.prototypes(), detector.features
    if not states:
        return []
    noise = dict(zip(features, np.nan_to_num(detector.outlook()[2]).tolist(), strict=False))
    commonest = max(range(len(states)), key=lambda index: (states[index].routine, states[index].samples))
    usual = states[commonest]
    views = []
    for state, gaps in zip(states, np.abs(prototypes - prototypes[commonest]), strict=True):
        names = {features[i]: float(gaps[i]) for i in np.argsort(-gaps, kind="stable")[:TRAITS]}
        traits = [
            Deviation(name, state.typical[name], usual.typical[name], gap) for name, gap in names.items()
        ]
        if state is not usual:
            least = SLIGHT * traits[0].score
            traits = [
                t for t in traits if t.score > least and abs(t.value - t.expected) > noise.get(t.name, 0)
            ]
        facts = msgspec.structs.asdict(msgspec.structs.replace(state, typical={}))
        views.append(StateView(**facts, traits=traits, commonest=state is usual))
    return views

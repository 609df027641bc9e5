"""What the page and the report show of a stream."""

from typing import Self

import msgspec
import numpy as np

from vigild.daemon.web.incidents import Incident
from vigild.daemon.web.statemap import StateMap
from vigild.daemon.web.timeline import Track
from vigild.detection.detector import Detector
from vigild.detection.diagnosis.labels import LabelUse
from vigild.detection.results import Deviation, State, Status

TRAITS = 4


class StateView(State):
    """In place of all typical values, `traits` has those that differ most from the commonest state's."""

    traits: list[Deviation]


class Day(msgspec.Struct):
    """The incidents that began on a local date, by their highest severity."""

    date: str
    counts: dict[str, int]


class Paging(msgspec.Struct):
    """`watched` is the time after warm-up, in days."""

    watched: float
    days: list[Day]


class StreamView(msgspec.Struct):
    name: str
    status: Status
    states: list[StateView]
    labels: list[LabelUse]
    tracks: list[Track]
    incidents: list[Incident]
    map: StateMap = msgspec.field(default_factory=StateMap)
    paging: Paging | None = None

    @classmethod
    def of(cls, name: str, detector: Detector, tracks: list[Track], incidents: list[Incident]) -> Self:
        return cls(name, detector.status(), _states(detector), detector.diagnoser.labels(), tracks, incidents)


def _states(detector: Detector) -> list[StateView]:
    states, prototypes, features = detector.states(), detector.prototypes(), detector.features
    if not states:
        return []
    usual = max(range(len(states)), key=lambda index: states[index].samples)
    views = []
    for state, gaps in zip(states, np.abs(prototypes - prototypes[usual]), strict=True):
        names = {features[i]: float(gaps[i]) for i in np.argsort(-gaps, kind="stable")[:TRAITS]}
        traits = [
            Deviation(name, state.typical[name], states[usual].typical[name], gap)
            for name, gap in names.items()
        ]
        views.append(
            StateView(**msgspec.structs.asdict(msgspec.structs.replace(state, typical={})), traits=traits)
        )
    return views

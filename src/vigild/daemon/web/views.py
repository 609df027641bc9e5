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
        states, prototypes = detector.states(), detector.prototypes()
        views = []
        if states:
            usual = max(range(len(states)), key=lambda index: states[index].samples)
            features = detector.features
            gaps = np.abs(prototypes - prototypes[usual])[:, : len(features)]
            for state, gap in zip(states, gaps, strict=True):
                traits = [
                    Deviation(
                        features[i],
                        state.typical[features[i]],
                        states[usual].typical[features[i]],
                        float(gap[i]),
                    )
                    for i in np.argsort(-gap, kind="stable")[:TRAITS]
                ]
                views.append(StateView(**msgspec.structs.asdict(state) | {"typical": {}}, traits=traits))
        labels = detector.diagnoser.labels() if detector.diagnoser else []
        return cls(name, detector.status(), views, labels, tracks, incidents)

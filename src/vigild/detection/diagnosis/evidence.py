"""What a label's samples say of it, for those who want it as a rule, as a signature or on another stream."""

import glob
from collections.abc import Sequence

import msgspec
import numpy as np

from vigild.config.signatures import Signature
from vigild.detection.diagnosis.archive import Archive
from vigild.detection.diagnosis.lessons import Lesson, joined
from vigild.detection.diagnosis.patterns import Floats, damped, sizes
from vigild.detection.diagnosis.plain import STRONGER_NORMAL, Plain
from vigild.detection.stored.current import Label
from vigild.detection.tables import BANDS

MOST_ROWS = 1500
MOST_SYMPTOMS = 6
LIKE = 0.5  # the cosine between directions
CLEAR = 1.5  # bands beyond the ordinary


class Shared(msgspec.Struct):
    """A label with some of its offsets, and the bands of the stream that they are from."""

    label: Label
    features: Sequence[str]
    offsets: Floats
    bands: Floats

    def scaled_to(self, features: Sequence[str], bands: Floats) -> Floats | None:
        lead = int(np.divide(abs(self.offsets).mean(axis=0), self.bands + 1e-30).argmax())
        if self.features[lead] not in features:
            return None
        offsets = np.zeros((len(self.offsets), len(features)), np.float32)
        for j, name in enumerate(features):
            if name in self.features:
                own = self.features.index(name)
                ratio = bands[j] / self.bands[own] if bands[j] and self.bands[own] else 1
                offsets[:, j] = ratio * self.offsets[:, own]
        return offsets  # type: ignore[return-value]


def groups(
    own: Sequence[Lesson], others: Sequence[Lesson], archive: Archive, routine: Floats, plain: Plain
) -> list[Floats]:
    """A state's samples, those of other labels and the rest, each in order of time."""
    rest = joined(0, archive.clips(lambda _: True), routine[-1])
    ways = damped(plain.excess(rest.offsets))
    direction = sum((damped(plain.excess(each.offsets)).sum(axis=0) for each in own), 0 * plain.units)
    # One that looks the same is probably the state come back, and no counter-example.
    unlike = (ways @ direction < LIKE * sizes(ways) * sizes(direction)) & (sizes(ways) > 0)
    stacks = [np.vstack([routine[:0], *(each.values for each in lessons)]) for lessons in (own, others)]
    return [rows[:: len(rows) // MOST_ROWS + 1] for rows in (stacks[0], stacks[1], rest.values[unlike])]


def signature(label: Label, own: Sequence[Lesson], plain: Plain, features: Sequence[str]) -> Signature:
    """The symptoms without their units, so that they hold on another host."""
    excess = plain.excess(np.vstack([np.zeros((0, len(features))), *(each.offsets for each in own)]))
    usual = np.median(excess, axis=0) if len(excess) else np.zeros(len(features))
    if abs(usual).max() <= 0:
        raise ValueError("no feature of this state stays high or low against routine, so it has no signature")
    least = min(max(abs(usual).max() / 30, CLEAR), abs(usual).max())
    main = [index for index in np.argsort(-abs(usual))[:MOST_SYMPTOMS] if abs(usual[index]) >= least]
    may = (excess != 0).mean(axis=0) > 0.1
    may[main] = False
    globs = [glob.escape(name).replace("|", "?") for name in features]
    is_normal = (
        label.kind == "normal"
    )  # It will silence alerts, so nothing else may deviate, nor by far more.
    return Signature(
        label.name,
        label.kind,
        label.note,
        high=tuple(globs[index] for index in main if usual[index] > 0),
        low=tuple(globs[index] for index in main if usual[index] < 0),
        only=is_normal,
        may=tuple(globs[index] for index in np.flatnonzero(may & is_normal)),
        least_match=0.6,
        up_to=round(float(STRONGER_NORMAL * (abs(excess).max() + CLEAR) / BANDS), 1) if is_normal else None,
    )

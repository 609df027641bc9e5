"""Match a sample's deviations against signatures, with a Hamming network."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vigild.art.hamming import HammingNetwork
from vigild.config.signatures import Signature, shipped_signatures, shipped_synonyms
from vigild.detection.results import Deviation, Diagnosis

_NAME = attrgetter("name")
Symptom = tuple[str, bool]  # a feature, and whether it is high


class Entry(NamedTuple):
    """A symptom as a signature states it."""

    globs: str
    high: bool
    by_synonym: bool


def _symptoms(deviations: Sequence[Deviation], least: float) -> frozenset[Symptom]:
    return frozenset((each.name, each.value > each.expected) for each in deviations if each.score >= least)


class Matcher:
    def __init__(self, signatures: tuple[Signature, ...]) -> None:
        self._signatures = signatures
        stated = [_stated(signature) for signature in signatures]
        self._inputs = list(dict.fromkeys(symptom for each in stated for symptom in each))
        # After the symptoms comes one input for each signature: "nothing else deviates".
        signs = np.array([[each.get(symptom, 0) for symptom in self._inputs] for each in stated], ndmin=2)
        alone = np.diag([signature.only for signature in signatures])
        self._required = signs > 0
        self._network = HammingNetwork(
            np.hstack([signs, alone]) if signatures else np.zeros((0, 0)),
            [signature.least_match for signature in signatures],
        )
        self._own = np.array([signature not in shipped_signatures() for signature in signatures])
        self._up_to = np.array([np.inf if each.up_to is None else each.up_to for each in signatures])
        self._inputs_of = lru_cache(maxsize=4096)(self._fitting)
        self._knows = lru_cache(maxsize=4096)(self._is_stated)
        self._cached = lru_cache(maxsize=128)(self._match)

    def knows(self, features: Iterable[str]) -> bool:
        return any(map(self._knows, features))

    def match(self, deviations: Sequence[Deviation]) -> Diagnosis | None:
        if not self.knows(map(_NAME, deviations)):
            return None
        worst = max(deviation.score for deviation in deviations)
        # Symptoms are the features past their tolerance or, if only their sum is, those near the worst.
        least = min(1.0, 0.7 * worst)
        covering = (worst <= self._up_to).tobytes()  # Unlike the score, this repeats, and so can be cached.
        return self._cached(_symptoms(deviations, least), _symptoms(deviations, least / 2), covering)

    def _present(self, symptoms: frozenset[Symptom]) -> NDArray[np.bool_]:
        present = np.zeros(len(self._inputs), bool)
        for seen in symptoms:
            present |= self._inputs_of(seen)
        return present

    def _is_stated(self, name: str) -> bool:
        return bool((self._inputs_of((name, True)) | self._inputs_of((name, False))).any())

    def _fitting(self, seen: Symptom) -> NDArray[np.bool_]:
        return np.array([_fits(seen, entry) for entry in self._inputs], bool)

    def _match(
        self, symptoms: frozenset[Symptom], faint: frozenset[Symptom], covering: bytes
    ) -> Diagnosis | None:
        present, hinted = self._present(symptoms), self._present(faint)
        if not hinted.any():
            return None
        # One faint symptom means little. For the user's signatures, it counts beside a clear one or another.
        borne_out = self._own & (
            (self._required & present).any(axis=1) | ((self._required & hinted).sum(axis=1) > 1)
        )
        present |= hinted & self._required[borne_out].any(axis=0)
        strays = np.array([_strays(signature, symptoms) for signature in self._signatures])
        signs = np.where([*present, *(strays == 0)], 1, -1)
        # The absence of trouble agrees with most signatures, so what they require is judged apart.
        shares = (self._required & present).sum(axis=1) / (self._required.sum(axis=1) + strays)
        # A normal signature silences alerts, so it must account for everything that it is asked to.
        faults = np.array([signature.kind == "fault" for signature in self._signatures])
        among = (shares >= self._network.least_match) & (faults | (strays == 0))
        among &= np.frombuffer(covering, bool)
        winners = self._network.predict(signs, among & self._own) or self._network.predict(signs, among)
        if not winners:
            return None
        first, *others = (self._signatures[index] for index in winners)
        confidence = min(shares[winners[0]], self._network.matches(signs)[winners[0]]) / len(winners)
        alternatives = tuple(other.name for other in others)
        return Diagnosis("signature", first.name, first.kind, float(confidence), first.note, alternatives)


@lru_cache(maxsize=4)
def matcher(signatures: tuple[Signature, ...]) -> Matcher:
    """Streams with the same library share one matcher."""
    return Matcher(signatures)


def _entries(signature: Signature, globs: tuple[str, ...], high: bool) -> list[Entry]:
    # A host's normal state must not silence a switch port, so only faults go by synonyms.
    return [Entry(glob, high, signature.kind == "fault") for glob in globs]


def _stated(signature: Signature) -> dict[Entry, int]:
    entries = (
        (signature.not_high, True, -1),
        (signature.not_low, False, -1),
        (signature.high, True, 1),
        (signature.low, False, 1),
    )
    return {entry: sign for globs, high, sign in entries for entry in _entries(signature, globs, high)}


def _strays(signature: Signature, symptoms: frozenset[Symptom]) -> int:
    """How many symptoms a signature marked `only` does not account for."""
    if not signature.only:
        return 0
    allowed = _entries(signature, signature.high + signature.may, True)
    allowed += _entries(signature, signature.low + signature.may, False)
    return sum(not any(_fits(seen, entry) for entry in allowed) for seen in symptoms)


@lru_cache(maxsize=4096)
def _fits(seen: Symptom, entry: Entry) -> bool:
    meanings = (seen, *_on_a_host(seen)) if entry.by_synonym else (seen,)
    globs = entry.globs.split("|")
    return any(high == entry.high and _is_like(name, glob) for name, high in meanings for glob in globs)


@lru_cache(maxsize=4096)
def _on_a_host(seen: Symptom) -> tuple[Symptom, ...]:
    """The symptom in the host collector's features: a port's `up` being low is `links_down` being high."""
    (name, high), synonyms = seen, shipped_synonyms()
    spellings = {name, name.partition("{")[0]}
    return tuple(
        (feature, way)
        for table, way in ((synonyms.same, high), (synonyms.opposite, not high))
        for feature, globs in table.items()
        if any(_is_like(spelling, glob) for spelling in spellings for glob in globs)
    )


def _is_like(name: str, glob: str) -> bool:
    """Compiling every pattern would hold up the first alert, and most lack even their plain text."""
    return _plain_part(glob) in name and fnmatchcase(name, glob)


@cache
def _plain_part(glob: str) -> str:
    return max(re.split(r"[*?]", glob.partition("[")[0]), key=len)

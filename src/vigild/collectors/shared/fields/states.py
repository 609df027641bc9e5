"""The fields of one stream that hold words."""

from vigild.collectors.protocol import MAX_FEATURES
from vigild.collectors.shared.fields.kinds import AS_STATE
from vigild.collectors.shared.fields.ledger import Ledger
from vigild.collectors.shared.fields.words import FREE_TEXT, Words, words_key


class States(dict[str, Words]):
    __slots__ = ("_ledger", "flags")

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.flags: dict[str, float] = {}  # The latest value of each word's feature.

    def meet(self, name: str, *, recurring: bool) -> None:
        if len(self) < MAX_FEATURES:
            words = self[name] = Words(name, self._ledger.noted(words_key(name)), recurring=recurring)
            self._ledger.spend(len(words.features))
            self._explain(name)

    def take(self, name: str, text: str, time: float) -> bool:
        """Says whether any feature has a value."""
        words, ledger = self[name], self._ledger
        before = words.features
        changes: dict[str, float | None] = dict.fromkeys(before)
        changes.update(words.take(text, time, ledger.room))
        if words.features is not before:
            ledger.spend(max(len(words.features) - len(before), 0))
            ledger.note(words_key(name), words.note())
            self._explain(name)
        elif ledger.room <= 0 and not words.is_free and not any(changes.values()):
            ledger.has_room(name)
        self._apply(changes)
        return any(value is not None for value in changes.values())

    def take_other(self, name: str, *, missing: bool) -> None:
        """The field holds no word now."""
        self._apply(dict.fromkeys(self[name].features, None if missing else 0.0))

    def flags_of(self, name: str) -> dict[str, float]:
        features = self[name].features if name in self else ()
        return {feature: self.flags[feature] for feature in features if feature in self.flags}

    def _apply(self, changes: dict[str, float | None]) -> None:
        """None stands for a feature that is now missing."""
        for feature, value in changes.items():
            if value is None:
                self.flags.pop(feature, None)
            else:
                self.flags[feature] = value

    def _explain(self, name: str) -> None:
        self._ledger.explain(name, AS_STATE if self[name].features else FREE_TEXT)

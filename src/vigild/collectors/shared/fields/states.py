"""The fields of one stream that hold words."""

from vigild.collectors.protocol import MAX_FEATURES
from vigild.collectors.shared.fields.kinds import AS_STATE
from vigild.collectors.shared.fields.ledger import Ledger
from vigild.collectors.shared.fields.words import FREE_TEXT, Words, words_key

# New values by feature, with None for one that is now missing.
Changes = dict[str, float | None]


class States(dict[str, Words]):
    __slots__ = ("_ledger",)

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def meet(self, name: str, *, recurring: bool) -> None:
        if len(self) < MAX_FEATURES:
            words = self[name] = Words(name, self._ledger.noted(words_key(name)), recurring=recurring)
            self._ledger.spend(len(words.features))
            self._explain(name)

    def take(self, name: str, text: str, time: float) -> Changes:
        words, ledger = self[name], self._ledger
        before = words.features
        changes: Changes = dict.fromkeys(before)
        changes.update(words.take(text, time, ledger.room))
        if words.features is not before:
            ledger.spend(max(len(words.features) - len(before), 0))
            ledger.note(words_key(name), words.note())
            self._explain(name)
        elif ledger.room <= 0 and not words.is_free and not any(changes.values()):
            ledger.has_room(name)
        return changes

    def take_other(self, name: str, *, missing: bool) -> Changes:
        """The field holds no word now."""
        return dict.fromkeys(self[name].features, None if missing else 0.0)

    def _explain(self, name: str) -> None:
        self._ledger.explain(name, AS_STATE if self[name].features else FREE_TEXT)

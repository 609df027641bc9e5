"""Text as states: a field with a few recurring words has the feature `FIELD=WORD` for each."""

import re
from functools import lru_cache
from unicodedata import normalize

from vigild.collectors.shared.fields.kinds import last_words

MAX_WORDS = 24
MAX_LENGTH = 40
# Seconds for which a word must stand, from a sender that reports only changes, to count as recurring.
LASTING = 300
FREE_TEXT = "text"
FREE_NOTE = "\n"  # No list of words looks like this.

# Up to four words and three digits, which leaves out addresses, dates and sentences.
PART = r"(?:[\w+()/:.-]|[^\x00-\x7f])++"
STATE = re.compile(rf"(?!(\D*\d){{4}})(?=.*[^\W\d_]){PART}( {PART}){{0,3}}")
STATE_NAME = re.compile(r"(.*_)?\$?(state|status|mode|phase|alarm|fault|error|health)")
LABEL_NAME = re.compile(
    r"\$(?!state).*|(.*_)?(name|model|vendor|manufacturer|firmware|fw|units?|uom|einheit|unit_of_.*|host|hostname|device|site"
    r"|location|ip|address|addr|b?ssid|url|topic|src|dst|mic|icon|class|message|msg|description|descr|note"
    r"|notes|remarks?|comment|text|title|user)"
)
UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")


@lru_cache(maxsize=8192)
def is_label(name: str) -> bool:
    """Whether the name says that its text describes the sender, or is prose."""
    return LABEL_NAME.fullmatch(last_words(name)) is not None


def is_state_name(name: str) -> bool:
    return STATE_NAME.fullmatch(last_words(name)) is not None


def words_key(field: str) -> str:
    """Where a field's words are in its stream's notes."""
    return f"{field}="


def _folded(word: str) -> str:
    """The spellings of one word are one state, which keeps the first."""
    return normalize("NFKC", word).casefold().removesuffix(".")


class Words:
    """One field's words. They become `features` once they recur, and cease to be if they get too many.

    >>> words = Words("burner")
    >>> [words.take(word, time, room=9) for time, word in enumerate(["idle", "idle", "lockout"])]
    [{}, {'burner=idle': 1.0}, {'burner=idle': 0.0, 'burner=lockout': 1.0}]
    """

    __slots__ = ("_field", "_known", "_repeats", "_since", "features", "is_free", "is_state")

    def __init__(self, field: str, note: str | None = None, *, recurring: bool = False) -> None:
        self._field = field
        self.is_free = note == FREE_NOTE
        self._known = {_folded(word): f"{field}={word}" for word in (note or "").split("\n") if word}
        self._repeats = 0
        self._since = 0.0
        self.is_state = not self.is_free and (recurring or note is not None)
        self.features = tuple(self._known.values())

    def take(self, text: str, time: float, room: int) -> dict[str, float]:
        """The features' values. No more than `room` are added."""
        if self.is_free:
            return {}
        word = UNPRINTABLE.sub(" ", text[: 2 * MAX_LENGTH]).strip()[:MAX_LENGTH]
        key = _folded(word)
        if key in self._known:
            self._repeats += 1
        elif len(self._known) == MAX_WORDS:
            self._give_up()
        elif not self.is_state and (len(text) > MAX_LENGTH or not STATE.fullmatch(word)):
            self._repeats -= 1
            if self._repeats < -MAX_WORDS:
                self._give_up()
            return {}
        elif word and (room > 0 or not self.is_state):
            self._known[key] = f"{self._field}={word}"
        if not self.is_state:
            self.is_state = 0 < len(self._known) <= room and self._recurs(time)
            self._since = time
        if self.is_state and len(self.features) != len(self._known):
            self.features = tuple(self._known.values())
        present = self._known.get(key)
        return {feature: 1.0 if feature is present else 0.0 for feature in self.features}

    def note(self) -> str:
        return (
            FREE_NOTE if self.is_free else "\n".join(f[len(self._field) + 1 :] for f in self._known.values())
        )

    def _recurs(self, time: float) -> bool:
        lasted = len(self._known) == 2 and 0 < self._since <= time - LASTING and not self._repeats
        return self._repeats >= max(len(self._known) - 1, 1) or lasted or is_state_name(self._field)

    def _give_up(self) -> None:
        self.is_free, self.is_state, self._known, self.features = True, False, {}, ()

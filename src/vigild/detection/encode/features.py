"""Give named values their places in a sample."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import cython
import numpy as np
from numpy.typing import NDArray

from vigild.art.tables import start_of
from vigild.detection.encode.words import field_of

MAX_FEATURES = 1000
NAN = float("nan")


def matches(name: str, pattern: str) -> bool:
    """Names such as `power[0]` also match themselves, and the flag of a word matches its field."""
    return any([each == pattern or fnmatchcase(each, pattern) for each in (name, field_of(name) or name)])  # noqa: C419


class Features:
    """A feature begins with its first finite value, and keeps its place for good."""

    def __init__(
        self, names: Sequence[str] = (), columns: Sequence[str] = (), ignore: Sequence[str] = ()
    ) -> None:
        self.names = [sys.intern(name) for name in names]
        self.columns = [sys.intern(name) for name in columns]  # what the positions of a sequence mean
        self.keep(np.full(len(names), NAN))
        self.configure(ignore)

    def keep(self, sample: NDArray[np.float64]) -> None:
        self.array = sample
        self.sample: Any = cython.cast("Sample", start_of(sample, np.float64))

    def configure(self, ignore: Iterable[str]) -> None:
        self.ignore, self.direct = tuple(ignore), False
        self.index = {name: j for j, name in enumerate(self.names) if not self.is_ignored(name)}

    def is_ignored(self, name: str) -> bool:
        return any([matches(name, pattern) for pattern in self.ignore])  # noqa: C419 (compiles to less)

    def read(self, values: Any) -> bool:
        """Fill the sample from a mapping or a sequence, and return whether that added features."""
        tried = type(values) is list and self.direct
        if tried and self.read_floats(values):
            return False
        for j in range(len(self.names)):
            self.sample[j] = NAN
        late: list[tuple[str, float]] = []
        if isinstance(values, dict) or (not isinstance(values, list) and isinstance(values, Mapping)):
            for name, value in values.items():
                self.put(name, value, late)
        else:
            numbers = values.tolist() if isinstance(values, np.ndarray) else values
            names = self.column_names(len(numbers))
            self.direct = not self.ignore and names == self.names
            if self.direct and not tried and self.read_floats(list(numbers)):
                return False
            for column in range(len(names)):
                self.put(names[column], numbers[column], late)
        return bool(late) and self.add(late)

    def read_floats(self, values: list[Any]) -> bool:
        """Mostly the columns are the features, in order, and their names need no looking up."""
        if len(values) != len(self.names):
            return False
        for j in range(len(values)):
            if type(values[j]) is not float:
                return False
            self.sample[j] = values[j]
        return True

    def put(self, name: str, value: Any, late: list[tuple[str, float]]) -> None:
        if value is None:
            return
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):  # fmt: skip  # Cython needs the brackets
            raise ValueError(f"feature {name!r} is {value!r:.40}, which is not a number") from None
        place = self.index.get(name)
        if place is not None:
            j = place
            if j >= 0:
                self.sample[j] = number
        elif number - number == 0:
            late.append((name, number))

    def add(self, late: list[tuple[str, float]]) -> bool:
        if not all([isinstance(name, str) for name, _ in late]):  # noqa: C419
            raise ValueError("feature names must be text")
        wanted = {name: number for name, number in late if not self.is_ignored(name)}
        room = MAX_FEATURES - len(self.names)
        if len(wanted) > room and not self.names:
            raise ValueError(f"a stream has at most {MAX_FEATURES:,} features")
        # A stream that is full goes on judging the features that it has.
        wanted = dict(list(wanted.items())[:room])
        for name, _ in late:
            if name in wanted:
                self.names.append(sys.intern(name))
                self.index[sys.intern(name)] = len(self.names) - 1
            elif self.is_ignored(name) and len(self.index) < 4 * MAX_FEATURES:
                self.index[name] = -1
        self.direct = False
        self.keep(np.append(self.array, list(wanted.values())))
        return bool(wanted)

    def column_names(self, count: int) -> list[str]:
        """Unnamed values are taken in the order of the features, or called x0, x1 and so on."""
        if not self.columns:
            self.columns = self.names[:] or [sys.intern(f"x{i}") for i in range(count)]
        if count != len(self.columns):
            raise ValueError(f"got {count} values without names, but this stream has {len(self.columns)}")
        return self.columns

    def places(self, names: Sequence[str]) -> tuple[NDArray[np.int32], list[int]]:
        """Each feature's column among `names` or -1, and the columns that may yet become features."""
        columns, unseen = [-1] * len(self.names), []
        for column, name in enumerate(names):
            place = self.index.get(name)
            if place is None and len(self.names) < MAX_FEATURES:
                unseen.append(column)
            elif place is not None and place >= 0:
                columns[place] = column
        return np.array(columns, np.int32), unseen

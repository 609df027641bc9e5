"""The targets of one table: those that it lists, and those in Prometheus's `file_sd` files."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from vigild.config.patterns import is_pattern
from vigild.errors import reason_of


class Target(msgspec.Struct, frozen=True):
    """`labels` include those that start with `__`, which say how to reach it."""

    address: str
    labels: dict[str, str] = {}

    @property
    def tags(self) -> dict[str, str]:
        return {key: value for key, value in self.labels.items() if not key.startswith("__")}


class _Group(msgspec.Struct, forbid_unknown_fields=True):
    targets: list[str] | None = None
    labels: dict[str, str | int | float | bool] | None = None


class TargetFiles:
    """A file that cannot be read keeps its last targets, since it may be in the middle of being written."""

    def __init__(self, patterns: Sequence[Path]) -> None:
        self.problems: list[str] = []
        self.complete = False  # Every file has been read at some time.
        self._patterns = patterns
        self._read: dict[Path, tuple[bytes, list[Target]]] = {}

    def targets(self) -> list[Target]:
        paths, self.problems = list(self._paths()), []
        for path in paths:
            try:
                data = path.read_bytes()
                if path not in self._read or self._read[path][0] != data:
                    self._read[path] = data, list(_targets(_parse(path, data)))
            except (OSError, ValueError) as error:
                self.problems.append(f"{path}: {reason_of(error)}")
        self._read = {path: self._read[path] for path in paths if path in self._read}
        self.complete = len(self._read) == len(set(paths))
        return [target for _, targets in self._read.values() for target in targets]

    def _paths(self) -> Iterator[Path]:
        for pattern in self._patterns:
            yield from sorted(pattern.parent.glob(pattern.name)) if is_pattern(pattern.name) else [pattern]


def _parse(path: Path, data: bytes) -> list[_Group]:
    decode = msgspec.yaml.decode if path.suffix in (".yml", ".yaml") else msgspec.json.decode
    return decode(data, type=list[_Group])


def _targets(groups: Iterable[_Group]) -> Iterator[Target]:
    for group in groups:
        labels = {key: str(value) for key, value in (group.labels or {}).items()}
        yield from (Target(address, labels) for address in group.targets or ())

"""Signatures, and the TOML files that hold them: the shipped library and the user's own."""

import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from vigild.errors import UserError

SHIPPED = Path(__file__).parents[1] / "signatures"


class Signature(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A condition, by its symptoms. Each entry is a glob of feature names, or several joined by "|"."""

    name: Annotated[str, msgspec.Meta(min_length=1)]
    kind: Literal["normal", "fault"] = "fault"
    note: str = ""
    high: tuple[str, ...] = ()
    low: tuple[str, ...] = ()
    not_high: tuple[str, ...] = ()
    not_low: tuple[str, ...] = ()
    only: bool = False
    may: tuple[str, ...] = ()
    least_match: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.75
    up_to: Annotated[float, msgspec.Meta(gt=0)] | None = None  # the largest Deviation.score that it covers

    def __post_init__(self) -> None:
        if not self.high and not self.low:
            raise ValueError(f"signature {self.name!r} needs at least one entry in `high` or `low`")


class Synonyms(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """By a feature of the host, globs of other sources' features that move with it or against it."""

    same: dict[str, tuple[str, ...]]
    opposite: dict[str, tuple[str, ...]]


class _Library(msgspec.Struct, forbid_unknown_fields=True):
    signature: tuple[Signature, ...] = ()


def parse_signatures(text: str) -> tuple[Signature, ...]:
    return msgspec.convert(tomllib.loads(text), _Library).signature


def format_signature(signature: Signature) -> str:
    return msgspec.toml.encode({"signature": [signature]}).decode()


def load_signatures(folders: Iterable[Path] = ()) -> tuple[Signature, ...]:
    """The shipped library and each folder's `*.toml`. A later signature replaces one of the same name."""
    found = [*shipped_signatures(), *(signature for folder in folders for signature in _read(Path(folder)))]
    return tuple({signature.name: signature for signature in found}.values())


@cache
def shipped_signatures() -> list[Signature]:
    return _read(SHIPPED)


@cache
def shipped_synonyms() -> Synonyms:
    return msgspec.toml.decode((SHIPPED / "sources" / "synonyms.toml").read_bytes(), type=Synonyms)


def _read(folder: Path) -> list[Signature]:
    signatures: list[Signature] = []
    for path in sorted(folder.glob("[!.]*.toml")):
        try:
            signatures += parse_signatures(path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError) as error:
            raise UserError(f"{path}: {error}") from None
    return signatures

"""A field with a few recurring words comes as a flag for each, called FIELD=WORD."""

from collections.abc import Iterable


def field_of(name: str) -> str:
    """The field that a word's flag belongs to, or "". Series such as `cpu{mode="idle"}` have none."""
    field, equals, _ = name.partition("=")
    return field if equals and not set(field) & set("{,;") else ""


def other_words(name: str, names: Iterable[str]) -> list[str]:
    """The words that the same field has had."""
    field = field_of(name)
    return [
        other.partition("=")[2] for other in names if field and other != name and field_of(other) == field
    ]

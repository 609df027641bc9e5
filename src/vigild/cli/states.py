"""`vigild states`."""

from collections.abc import Iterator
from itertools import chain, groupby
from operator import attrgetter

import msgspec

from vigild.cli.client import DEFAULT, Target, call_in_parts
from vigild.cli.output import clock, print_json, print_rows

HEADER = ("STREAM", "CATEGORY", "LABEL", "FIRST SEEN", "LAST SEEN", "VISITS", "TYPICAL")
TYPICAL_FEATURES = 3


class State(msgspec.Struct, gc=False):
    stream: str
    category: int
    label: str | None
    routine: bool
    first_seen: float
    last_seen: float
    visits: int
    samples: int
    typical: dict[str, float | None]


def states(stream: str | None = None, *, target: Target = DEFAULT, json: bool = False) -> None:
    """List the categories, with their labels, when they were seen and their typical values.

    Parameters
    ----------
    stream
        Only this stream's. The table shows each category's most telling values, and --json shows them all.
    json
        Print the result as JSON.
    """
    if json:
        return print_json([*chain(*call_in_parts(target, "labels.states", list[msgspec.Raw], stream=stream))])
    found = chain.from_iterable(call_in_parts(target, "labels.states", list[State], stream=stream))
    rows = [row for _, group in groupby(found, attrgetter("stream")) for row in _rows(list(group))]
    if not rows:
        return print("There are no states yet: they appear when a stream has warmed up.")
    return print_rows([HEADER, *rows])


def _rows(states: list[State]) -> Iterator[tuple[str, ...]]:
    """One stream's states, each with the values that differ most from those of the commonest."""
    commonest = max(states, key=attrgetter("samples"))
    names = list(commonest.typical)
    table = [[value or 0.0 for value in state.typical.values()] for state in states]
    usual = table[states.index(commonest)]
    sizes = [max(map(abs, column)) or 1.0 for column in zip(*table, strict=True)]
    places = range(len(names))
    for state, values in zip(states, table, strict=True):
        gaps = [abs(values[j] - usual[j]) / sizes[j] for j in places]
        telling = sorted(places, key=gaps.__getitem__, reverse=True)[:TYPICAL_FEATURES]
        yield (
            state.stream,
            str(state.category),
            state.label or ("(routine)" if state.routine else "-"),
            clock(state.first_seen),
            clock(state.last_seen),
            str(state.visits),
            " ".join([f"{names[j]}={_rounded(values[j])}" for j in telling]),
        )


def _rounded(value: float) -> str:
    """
    >>> _rounded(0.123456), _rounded(123456.0), _rounded(1.23456e20)
    ('0.1235', '123500', '1.235e+20')
    """
    text = f"{value:.4g}"
    return f"{float(text):.10g}" if "e" in text else text

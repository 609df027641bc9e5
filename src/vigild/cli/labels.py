"""Commands that list states, name them, and share the names."""

from itertools import groupby
from operator import itemgetter
from typing import Annotated, Literal

from cyclopts import Parameter

from vigild.cli.client import DEFAULT, Target, call, print_json
from vigild.cli.output import Facts, Flag, Json, clock, print_rows
from vigild.config.signatures import Signature, format_signature
from vigild.errors import UserError

StreamName = Annotated[str | None, Parameter(help="The stream, if there is more than one.")]

TYPICAL_FEATURES = 3


def label(
    name: str | None = None,
    *,
    incident: int | None = None,
    category: int | None = None,
    kind: Literal["fault", "normal"] | None = None,
    note: str = "",
    remove: Flag = False,
    stream: StreamName = None,
    target: Target = DEFAULT,
    json: Json = False,
) -> None:
    """Name an incident or a category, so that it is recognised when it returns.

    Labelling it again corrects the name. With no arguments, list the labels.

    Parameters
    ----------
    name
        What to call the state. Alone, it picks a label whose kind or note is to change.
    incident
        The incident's number, as in its alerts.
    category
        The category's number, as in an alert or in vigild states.
    kind
        A fault alerts by name, and a normal state stays quiet. A new label is a fault unless you say so.
    note
        What to do about it, or a runbook link. It goes out with each alert.
    remove
        Take the label off the incident or category or, given only a name, remove that label altogether.
    """
    given = {"stream": stream, "name": name, "category": category, "incident": incident}
    places = [f"{key} {given[key]}" for key in ("incident", "category") if given[key] is not None]
    if len(places) > 1:
        raise UserError("give either --incident or --category")
    if remove:
        facts = call(target, "labels.unlabel", Facts, **given)
        text = f"Removed the label {'of ' + places[0] if places else repr(name)}."
    elif name is not None:
        facts = call(target, "labels.label", Facts, **given, kind=kind, note=note)
        outcome = "raises known_fault" if facts["kind"] == "fault" else "stays quiet"
        subject = f"{places[0].capitalize()} is now " if places else "Changed "
        text = f"{subject}{facts['name']!r}. When it returns, it {outcome}."
    elif places or kind or note:
        raise UserError("give the label a name")
    else:
        return _list_labels(call(target, "labels.labels", list[Facts], stream=stream), json)
    return print_json(facts) if json else print(text)


def _list_labels(labels: list[Facts], json: bool) -> None:
    if json:
        return print_json(labels)
    if not labels:
        return print("There are no labels yet. To give one: vigild label NAME --incident NUMBER")
    rows = [
        [
            *(each[key] for key in ("stream", "name", "kind")),
            *(",".join(map(str, each[key])) or "-" for key in ("incidents", "categories")),
            "-" if each["last_seen"] is None else clock(each["last_seen"]),
            each["note"],
        ]
        for each in labels
    ]
    return print_rows([["STREAM", "LABEL", "KIND", "INCIDENTS", "CATEGORIES", "LAST SEEN", "NOTE"], *rows])


def states(stream: str | None = None, *, target: Target = DEFAULT, json: Json = False) -> None:
    """List the categories, with their labels, when they were seen and their typical values.

    Parameters
    ----------
    stream
        Only this stream's. The table shows each category's most telling values, and --json shows them all.
    """
    found = call(target, "labels.states", list[Facts], stream=stream)
    if json:
        return print_json(found)
    if not found:
        return print("There are no states yet: they appear when a stream has warmed up.")
    typical = [text for _, group in groupby(found, itemgetter("stream")) for text in _telling(list(group))]
    rows = [
        [
            state["stream"],
            str(state["category"]),
            state["label"] or ("(routine)" if state["routine"] else "-"),
            clock(state["first_seen"]),
            clock(state["last_seen"]),
            str(state["visits"]),
            values,
        ]
        for state, values in zip(found, typical, strict=True)
    ]
    return print_rows(
        [["STREAM", "CATEGORY", "LABEL", "FIRST SEEN", "LAST SEEN", "VISITS", "TYPICAL"], *rows]
    )


def _telling(states: list[Facts]) -> list[str]:
    """For each of a stream's states, the values that differ most from those of its commonest one."""
    usual = max(states, key=itemgetter("samples"))["typical"]
    typicals = [{name: state["typical"].get(name) or 0 for name in usual} for state in states]
    columns = zip(*(typical.values() for typical in typicals), strict=True)
    largest = {name: max(map(abs, column)) or 1 for name, column in zip(usual, columns, strict=True)}
    texts = []
    for typical in typicals:
        gaps = {name: abs(value - (usual[name] or 0)) / largest[name] for name, value in typical.items()}
        names = sorted(gaps, key=gaps.__getitem__, reverse=True)[:TYPICAL_FEATURES]
        texts.append(" ".join(f"{name}={float(f'{typical[name]:.4g}'):.10g}" for name in names))
    return texts


def signature(name: str, *, stream: StreamName = None, target: Target = DEFAULT, json: Json = False) -> None:
    """Print a label as a signature, to save as a .toml file in another host's signatures folder.

    Parameters
    ----------
    name
        The label.
    """
    found = call(target, "labels.signature", Signature, stream=stream, name=name)
    return print_json(found) if json else print(format_signature(found))

"""Commands that name states, and share the names."""

from typing import Literal

from vigild.cli.client import DEFAULT, Target, call
from vigild.cli.options import Json, StreamName
from vigild.cli.output import Facts, clock, print_json, print_rows
from vigild.config.signatures import Signature, format_signature
from vigild.errors import UserError


def label(
    name: str | None = None,
    *,
    incident: int | None = None,
    category: int | None = None,
    kind: Literal["fault", "normal"] | None = None,
    note: str = "",
    like: str | None = None,
    force: bool = False,
    remove: bool = False,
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
        A fault alerts by name, and a normal state stays quiet. A new label is a fault unless you say so,
        or call it "false alarm".
    note
        What to do about it, or a runbook link. It goes out with each alert.
    like
        A pattern of streams, such as "switch1/*", that get the label too.
    force
        Call even the commonest state a fault.
    remove
        Take the label off the incident or category or, given only a name, remove that label altogether.
    """
    given = {"stream": stream, "name": name, "category": category, "incident": incident, "like": like}
    places = [f"{key} {given[key]}" for key in ("incident", "category") if given[key] is not None]
    if len(places) > 1:
        raise UserError("give either --incident or --category")
    if remove:
        facts = call(target, "labels.unlabel", Facts, **given)
        text = f"Removed the label {'of ' + places[0] if places else repr(name)}."
    elif name is not None:
        facts = call(target, "labels.label", Facts, **given, kind=kind, note=note, force=force)
        outcome = "raises known_fault" if facts["kind"] == "fault" else "stays quiet"
        subject = f"{places[0].capitalize()} is now " if places else "Changed "
        text = f"{subject}{facts['name']!r}. When it returns, it {outcome}."
        text += f" So it does on {len(facts['also'])} more streams." if like else ""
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


def signature(name: str, *, stream: StreamName = None, target: Target = DEFAULT, json: Json = False) -> None:
    """Print a label as a signature, to save as a .toml file in another host's signatures folder.

    Parameters
    ----------
    name
        The label.
    """
    found = call(target, "labels.signature", Signature, stream=stream, name=name)
    return print_json(found) if json else print(format_signature(found))

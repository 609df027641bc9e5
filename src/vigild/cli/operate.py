"""Commands for running a daemon from day to day."""

import sqlite3
from pathlib import Path

from vigild.cli.client import DEFAULT, Target, call
from vigild.cli.options import Json
from vigild.cli.output import Facts, clock, print_json, print_rows, printable
from vigild.cli.status import print_situations, silence_span
from vigild.config.patterns import is_pattern
from vigild.config.stream import Duration
from vigild.daemon import database
from vigild.daemon.folder import DATABASE
from vigild.errors import UserError, reason_of

FORGOTTEN = "is forgotten here, until its node publishes it again."
ARCHIVED = "What it knew is archived: relearn it with --undo to get that back."


def _report(facts: Facts, json: bool, text: str) -> None:
    if json:
        print_json(facts)
    else:
        print(text)


def situations(*, all: bool = False, target: Target = DEFAULT, json: Json = False) -> None:
    """List the open situations, worst first, each with its likely cause.

    Parameters
    ----------
    all
        Also list those that were resolved of late.
    """
    reports = call(target, "operate.situations", list[Facts], resolved=all)
    if json:
        print_json(reports)
    elif reports:
        print_situations(reports)
    else:
        print("There is no open situation.")


def silence(
    stream: str | None = None,
    duration: str | None = None,
    *,
    start: str | None = None,
    weekly: bool = False,
    reason: str = "",
    target: Target = DEFAULT,
    json: Json = False,
) -> None:
    """Raise no alerts for streams, and learn nothing from them, for a while. Alone, list the silences.

    Parameters
    ----------
    stream
        A stream's name, as in vigild status, or a pattern such as 'sw1/*'.
    duration
        Like 30m, 2h or 1d; or "off" to end the silences that match.
    start
        Like "2027-03-01 22:00", "Sun 02:00" or "22:00". [default: now]
    weekly
        Repeat it every week.
    reason
        Shown with the silence, and in the incidents that it resolves.
    """
    if stream is None:
        return _list_silences(call(target, "operate.silences", list[Facts]), json)
    try:
        seconds = None if duration == "off" else float(Duration.parse(duration or ""))
    except ValueError as error:
        raise UserError(f'{error}; or "off"') from None
    when = {"seconds": seconds, "start": start, "weekly": weekly}
    facts = call(target, "operate.silence", Facts, stream=stream, reason=reason, **when)
    if start or weekly:
        text = f"is silenced {silence_span(facts)}." if seconds else "is not silenced."
    elif seconds:
        text = f"is silenced until {clock(facts['end'])}."
    elif until := facts["silenced_until"]:
        text = (
            f"is still silenced until {clock(until)}, by another pattern or the settings: see vigild silence."
        )
    else:
        text = "is not silenced."
    count = f" It matches {facts['streams']:,} of the present streams." if is_pattern(stream) else ""
    return _report(facts, json, f"{stream} {text}{count}")


def _list_silences(silences: list[Facts], json: bool) -> None:
    if json:
        print_json(silences)
    elif silences:
        rows = [[each["pattern"], silence_span(each), each["reason"]] for each in silences]
        print_rows([["STREAMS", "WHEN", "REASON"], *rows])
    else:
        print("Nothing is silenced.")


def backup(file: Path, *, force: bool = False, target: Target = DEFAULT, json: Json = False) -> None:
    """Copy the state to one file, also while the daemon runs.

    Parameters
    ----------
    file
        Where the copy goes. To restore it, stop the daemon and make it the state folder's only vigild.db*.
    force
        Replace the file if it exists.
    """
    source = target.folder() / DATABASE
    if file.resolve().is_relative_to(source.parent.resolve()) and file.name.startswith(DATABASE):
        raise UserError(f"{file} is the state itself: choose another name")
    if file.exists() and not (force and file.is_file()):
        raise UserError(
            f"{file} exists: choose another name" + (", or give --force" if file.is_file() else "")
        )
    streams = call(target, "operate.save", int)
    try:
        database.copy(source, file)
    except (OSError, sqlite3.Error) as error:
        raise UserError(f"cannot write {file}: {reason_of(error)}") from None
    facts = {"file": str(file), "streams": streams, "bytes": file.stat().st_size}
    _report(facts, json, f"Copied the state to {file} ({facts['bytes']:,} bytes).")


def relearn(stream: str, *, undo: bool = False, target: Target = DEFAULT, json: Json = False) -> None:
    """Archive a stream's categories and labels, and start its warm-up again.

    Parameters
    ----------
    stream
        The stream's name, as in vigild status, or a pattern such as 'sw1/*'.
    undo
        Go back to what the last relearn or retire archived.
    """
    outcome = "is back from the archive." if undo else f"warms up anew. {ARCHIVED}"
    _for_each(target, "operate.relearn", stream, outcome, json, undo=undo)


def retire(stream: str, *, target: Target = DEFAULT, json: Json = False) -> None:
    """Archive a stream that is gone for good, and clear its series and retained topics.

    Parameters
    ----------
    stream
        The stream's name, as in vigild status, or a pattern such as 'sw1/*'.
    """
    _for_each(target, "operate.retire", stream, f"is retired. {ARCHIVED}", json)


def _for_each(target: Target, command: str, pattern: str, outcome: str, json: bool, **options: bool) -> None:
    """A name gives one JSON object, and a pattern a list of them."""
    results = call(target, f"{command}_all", list[Facts], pattern=pattern, **options)
    if json:
        print_json(results[0] if results[0]["stream"] == pattern else results)
    else:
        for facts in results:
            print(printable(facts["stream"]), FORGOTTEN if facts.get("followed") else outcome)

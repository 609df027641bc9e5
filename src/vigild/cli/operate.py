"""Commands for running a daemon from day to day."""

import sqlite3
from pathlib import Path

from vigild.cli.client import DEFAULT, Target, call
from vigild.cli.options import Json
from vigild.cli.output import Facts, clock, print_json
from vigild.config.stream import Duration
from vigild.daemon import database
from vigild.daemon.folder import DATABASE
from vigild.errors import UserError


def _report(facts: Facts, json: bool, text: str) -> None:
    if json:
        print_json(facts)
    else:
        print(text)


def silence(stream: str, duration: str, *, target: Target = DEFAULT, json: Json = False) -> None:
    """Raise no alerts for a stream, and learn nothing from it, for a while.

    Parameters
    ----------
    stream
        The stream's name, as in vigild status.
    duration
        Like 30m, 2h or 1d; or "off" to end a silence.
    """
    try:
        seconds = None if duration == "off" else float(Duration.parse(duration))
    except ValueError as error:
        raise UserError(f'{error}; or "off"') from None
    facts = call(target, "operate.silence", Facts, stream=stream, seconds=seconds)
    until = facts["silenced_until"]
    _report(facts, json, f"{stream} is " + (f"silenced until {clock(until)}." if until else "not silenced."))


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
        raise UserError(f"cannot write {file}: {getattr(error, 'strerror', error)}") from None
    facts = {"file": str(file), "streams": streams, "bytes": file.stat().st_size}
    _report(facts, json, f"Copied the state to {file} ({facts['bytes']:,} bytes).")


def relearn(stream: str, *, undo: bool = False, target: Target = DEFAULT, json: Json = False) -> None:
    """Archive a stream's categories and labels, and start its warm-up again.

    Parameters
    ----------
    stream
        The stream's name, as in vigild status.
    undo
        Go back to what the last relearn or retire archived.
    """
    facts = call(target, "operate.relearn", Facts, stream=stream, undo=undo)
    _report(
        facts, json, f"{stream} is back from the archive." if undo else _archived(stream, "warms up anew")
    )


def retire(stream: str, *, target: Target = DEFAULT, json: Json = False) -> None:
    """Archive a stream that is gone for good, and clear its series and retained topics.

    Parameters
    ----------
    stream
        The stream's name, as in vigild status.
    """
    _report(call(target, "operate.retire", Facts, stream=stream), json, _archived(stream, "is retired"))


def _archived(stream: str, outcome: str) -> str:
    return f"{stream} {outcome}. What it knew is archived: relearn it with --undo to get that back."

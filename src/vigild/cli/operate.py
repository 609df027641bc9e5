"""Commands for running a daemon from day to day."""

import sqlite3
from pathlib import Path

from vigild.cli.client import DEFAULT, Target, call, print_json
from vigild.cli.output import Facts, Flag, Json, clock, print_rows
from vigild.config.stream import Duration
from vigild.daemon import database
from vigild.daemon.folder import DATABASE
from vigild.errors import UserError


def status(*, target: Target = DEFAULT, json: Json = False) -> None:
    """Show the streams, and the health of the collectors, the broker and the state."""
    facts = call(target, "operate.status", Facts)
    if json:
        return print_json(facts)
    print(f"{facts['node']}: {'running at ' + facts['url'] if facts['running'] else 'not running'}")
    print_rows(_health_rows(facts))
    if facts["streams"]:
        print()
        header = ["STREAM", "SAMPLES", "CATEGORIES", "SCORE", "INCIDENT", "STATE"]
        print_rows([header, *(_stream_row(stream, facts["running"]) for stream in facts["streams"])])
    return None


def _health_rows(facts: Facts) -> list[list[str]]:
    rows = [["state", facts["state_problem"] or facts["state_file"]]]
    if facts["settings_problem"]:
        rows.append(["settings", facts["settings_problem"]])
    if (broker := facts["broker"]) and facts["running"]:
        healthy = f"{'connected' if broker['connected'] else 'connecting'} to {broker['address']}"
        rows.append(["broker", f"{broker['cause']}: {broker['problem']}" if broker["cause"] else healthy])
    if (outbox := facts["outbox"])["alerts"]:
        rows.append(["outbox", f"{outbox['alerts']} waiting, the oldest for {outbox['oldest_age']:.0f} s"])
    for collector in facts["collectors"]:
        health = "finished" if collector["finished"] else "up" if collector["up"] else "starting"
        rows.append([f"collector {collector['name']}", collector["problem"] or health])
    return rows


def _stream_row(stream: Facts, running: bool) -> list[str]:
    state = stream["state"]
    if stream["warming_up"]:
        state += f" {stream['progress']:.0%} ({stream['lacks']})"
    if stream["silenced_until"]:
        state += f", silenced until {clock(stream['silenced_until'])}"
    if running and not stream["active"]:
        state = "not in the settings"
    incident = f"{stream['incident']} {stream['severity']}" if stream["incident"] else "-"
    numbers = [f"{stream['samples']:,}", str(stream["categories"]), f"{stream['score'] or 0:.2f}"]
    return [stream["name"], *numbers, incident, state]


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


def backup(file: Path, *, force: Flag = False, target: Target = DEFAULT, json: Json = False) -> None:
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


def relearn(stream: str, *, undo: Flag = False, target: Target = DEFAULT, json: Json = False) -> None:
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

"""`vigild notify`."""

import asyncio
from pathlib import Path

from vigild.cli.options import Json
from vigild.cli.output import print_json, print_rows
from vigild.config.loading import load
from vigild.config.settings import Settings
from vigild.daemon.notify.courier import sender
from vigild.daemon.notify.letter import Letter
from vigild.errors import UserError


def notify(*names: str, test: bool = False, config: Path | None = None, json: Json = False) -> None:
    """Check the URL of each notify table, and with --test send a notification to it.

    Parameters
    ----------
    names
        The tables to try. Default: all.
    test
        Send a test notification, whatever the table's severity.
    config
        The settings file. Default: /etc/vigild/vigild.toml, if it exists.
    """
    settings = load(config, None)
    if not settings.notify:
        raise UserError("nobody is notified: add a table like [notify.ops] with a url or a url_file")
    if unknown := set(names) - settings.notify.keys():
        raise UserError(f"there is no [notify.{min(unknown)}]: choose from {', '.join(settings.notify)}")
    problems = {name: asyncio.run(_try(settings, name, test)) for name in names or settings.notify}
    if json:
        print_json([{"name": name, "error": problem} for name, problem in problems.items()])
    else:
        fine = "sent" if test else "the URL is valid; --test sends to it"
        print_rows([[name, f"FAILED: {problem}" if problem else fine] for name, problem in problems.items()])
    if failed := [name for name, problem in problems.items() if problem]:
        raise UserError(f"cannot notify {', '.join(failed)}")


async def _try(settings: Settings, name: str, test: bool) -> str | None:
    table = settings.notify[name]
    body = f"Situations from {table.severity} up will be sent here.\n{settings.http.public_url}/"
    try:
        async with sender(name, table) as send:
            if test:
                await send(
                    Letter(f"vigild/{settings.node}/test", "info", f"Test of vigild ({settings.node})", body)
                )
    except OSError as error:
        return str(error)
    return None

"""The entry point, and the table of commands."""

import gc
import os
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from vigild import __version__
from vigild.cli.arguments import bind, choose
from vigild.cli.imports import import_without
from vigild.errors import UserError

# Each is the function of its name in a module, which is imported only when the command runs.
COMMANDS = {
    "run": ("run", "Run the daemon."),
    "check": ("check", "Check the settings, and show what each source would learn from."),
    "replay": ("replay", "Run recorded samples through the detector."),
    "demo": ("demo", "Play a recorded fault through the daemon, in under a minute."),
    "status": ("status", "Show the streams, the collectors and the broker."),
    "situations": ("operate", "List the open situations, each with its likely cause."),
    "states": ("states", "List the states that have been learned."),
    "label": ("labels", "Name or rename a category or an incident. With no arguments, list the labels."),
    "signature": ("labels", "Print a label as a .toml file for the signatures folder of another host."),
    "explain": ("explain", "Describe a state as a short rule."),
    "silence": ("operate", "Pause alerts and learning for maintenance, now or as planned."),
    "notify": ("notify", "Check where notifications go, or send one with --test."),
    "backup": ("operate", "Copy the state to one file, also while the daemon runs."),
    "relearn": ("operate", "Archive what a stream has learned, and start again."),
    "retire": ("operate", "Archive a stream, and clear its series and retained topics."),
}


def main() -> None:
    import_without("shutil", "bz2", "lzma", "compression.zstd")  # argparse only asks it for the width.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            parse(sys.argv[1:])()
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # The reader has seen enough, as `head` does.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again as it exits.
        sys.exit(128 + signal.SIGPIPE)
    except UserError as error:
        print(f"vigild: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # Or Python would search all modules for garbage on its way out.


def parse(words: Sequence[str]) -> partial[None]:
    """The command with its arguments, ready to call."""
    parser = ArgumentParser("vigild", description="Streaming anomaly detection and state diagnosis.")
    parser.add_argument("--version", action="version", version=__version__)
    name = choose(parser, {name: summary for name, (_, summary) in COMMANDS.items()}, words)
    module = import_module(f"vigild.cli.{COMMANDS[name][0]}")
    return bind(f"vigild {name}", getattr(module, name), words[1:])

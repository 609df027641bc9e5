"""The command line. A command's module is imported only when it runs, to keep the daemon small."""

import gc
import sys

from cyclopts import App

from vigild.errors import UserError

app = App(name="vigild", help="Streaming anomaly detection and state diagnosis.")

COMMANDS = {
    "run": ("run", "Run the daemon."),
    "check": ("check", "Check the settings, and show what each source would learn from."),
    "replay": ("replay", "Run recorded samples through the detector."),
    "demo": ("demo", "Play a recorded fault through the daemon, in under a minute."),
    "status": ("operate", "Show the streams, the collectors and the broker."),
    "states": ("labels", "List the states that have been learned."),
    "label": ("labels", "Name or rename a category or an incident. With no arguments, list the labels."),
    "signature": ("labels", "Print a label as a .toml file for the signatures folder of another host."),
    "explain": ("explain", "Describe a state as a short rule."),
    "silence": ("operate", "Pause a stream's alerts and learning."),
    "backup": ("operate", "Copy the state to one file, also while the daemon runs."),
    "relearn": ("operate", "Archive what a stream has learned, and start again."),
    "retire": ("operate", "Archive a stream, and clear its series and retained topics."),
}
for command, (module, summary) in COMMANDS.items():
    app.command(f"vigild.cli.{module}:{command}", name=command, help=summary)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except UserError as error:
        print(f"vigild: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # Or Python would search all modules for garbage on its way out.

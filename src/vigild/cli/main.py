"""The command line. A command's module is imported only when it runs, to keep the daemon small."""

import gc
import sys

from cyclopts import App

from vigild.errors import UserError

app = App(name="vigild", help="Streaming anomaly detection and state diagnosis.")

COMMANDS = {
    "run": "run",
    "check": "check",
    "replay": "replay",
    "demo": "demo",
    "status": "operate",
    "states": "labels",
    "label": "labels",
    "signature": "labels",
    "explain": "explain",
    "silence": "operate",
    "backup": "operate",
    "relearn": "operate",
    "retire": "operate",
}
for command, module in COMMANDS.items():
    app.command(f"vigild.cli.{module}:{command}", name=command)


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except UserError as error:
        print(f"vigild: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    finally:
        gc.freeze()  # Or Python would search all modules for garbage on its way out.

"""The entry point."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from vigild.errors import UserError

SHORTCUTS = {
    "run": {"config"},
    "status": {"config", "state", "json"},
    "states": {"config", "state", "json", "stream"},
}


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        try:
            (shortcut(sys.argv[1:]) or import_module("vigild.cli.app").app)()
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


def shortcut(words: list[str]) -> Callable[[], None] | None:
    """A plain `run`, `status` or `states`, ready to call. Help, mistakes and all else are left to the app.

    Importing cyclopts takes as long as the rest of these commands, and it would stay in the daemon's memory.
    """
    name, *words = words or [""]
    pairs: list[tuple[str, Any]] = []
    while words:
        match words:
            case ["--config" | "--state" as option, path, *rest] if not path.startswith("-"):
                pairs.append((option[2:], Path(path)))
            case ["--json", *rest]:
                pairs.append(("json", True))
            case [stream, *rest] if not stream.startswith("-"):
                pairs.append(("stream", stream))
            case _:
                return None
        words = rest
    options = dict(pairs)
    if name not in SHORTCUTS or len(options) < len(pairs) or options.keys() - SHORTCUTS[name]:
        return None
    module = import_module(f"vigild.cli.{name}")
    if where := name != "run" and {key: options.pop(key) for key in ("config", "state") if key in options}:
        options["target"] = module.Target(**where)
    return partial(getattr(module, name), **options)

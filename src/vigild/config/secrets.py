"""Passwords and tokens, which never stand in the settings file."""

import os
from pathlib import Path


def read_secret(path: Path | None, credential: str) -> str | None:
    """The text of a file, or else of the systemd credential of that name, if there is one."""
    if path is None:
        folder = os.environ.get("CREDENTIALS_DIRECTORY")
        if not folder or not Path(folder, credential).exists():
            return None
        path = Path(folder, credential)
    # Replacing bad bytes keeps them out of an error message.
    return path.read_text(encoding="utf-8-sig", errors="replace").rstrip("\r\n")

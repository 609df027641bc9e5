"""Reading the kernel's files."""

import os
from contextlib import suppress


class Files:
    """The files below a folder, kept open: opening one costs as much as reading it."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._open: dict[str, int] = {}

    def read(self, name: str) -> str:
        """A file's text, or nothing if this kernel lacks it or its device has gone."""
        with suppress(FileNotFoundError, PermissionError):
            if name not in self._open:
                self._open[name] = os.open(f"{self.folder}/{name}", os.O_RDONLY)
            try:
                content = b""
                while more := os.pread(self._open[name], 16384, len(content)):
                    content += more
                return os.fsdecode(content)
            except OSError:
                os.close(self._open.pop(name))
        return ""

    def close(self) -> None:
        """Release every file. Reading opens it again."""
        while self._open:
            os.close(self._open.popitem()[1])

"""Reading the kernel's files."""


def read(path: str) -> str:
    """A file's text, or nothing if this kernel lacks it or its device has just gone."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (pathlib doubles the cost)
            return file.read().decode()
    except OSError:
        return ""

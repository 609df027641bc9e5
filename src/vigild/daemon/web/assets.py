"""The page's files."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")
TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def page(*, head: str, icon: str, style: str, script: str) -> str:
    """The HTML, with the addresses of its assets filled in."""
    template = STATIC.with_name("page.html").read_text(encoding="utf-8")
    return template.format(icon=icon, style=style, script=script, head=head)

"""The page as one document, so that a browser has no further file to wait for."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

STATIC = Path(__file__).with_name("static")
IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
EXPORT = re.compile(r"^export (\w+ (\w+))", re.MULTILINE)


def page(data: str = "") -> str:
    """`data` is a report's, as JSON. Without it, the page asks the daemon."""
    style, script = _read("style.css"), '"use strict";\n' + "".join(_linked("main").values())
    return _read("page.html").format(
        policy=f"default-src 'none'; connect-src 'self'; img-src data:; "
        f"style-src '{_digest(style)}'; script-src '{_digest(script)}'",
        icon=b64encode(_read("icon.svg").encode()).decode(),
        style=style,
        data=data.replace("<", r"\u003c"),  # So that no name can end the script element.
        script=script,
    )


def _linked(name: str) -> dict[str, str]:
    """A module after those that it imports, each as a function that returns its exports."""
    source = _read(f"{name}.js")
    modules: dict[str, str] = {}
    for _, imported in IMPORT.findall(source):
        modules |= _linked(imported)
    exports = ", ".join(exported for _, exported in EXPORT.findall(source))
    body = EXPORT.sub(r"\1", IMPORT.sub(r"const \1 = $\2;", source))
    return modules | {name: f"const ${name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"}


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"

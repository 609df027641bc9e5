"""The page as one document, so that a browser has no further file to wait for."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path

STATIC = Path(__file__).with_name("static")
IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./(\w+)\.js";$', re.MULTILINE)
EXPORT = re.compile(r"^export ((?:async )?\w+ (\w+))", re.MULTILINE)


def page(data: str = "") -> str:
    """`data` is a report's, as JSON. Without it, the page asks the daemon."""
    style = _read("uplot/uPlot.min.css") + _read("style.css")
    script = '"use strict";\n' + _chart_library() + "".join(_linked("main", {}).values())
    return _read("page.html").format(
        policy=f"default-src 'none'; connect-src 'self'; img-src data:; "
        f"style-src '{_digest(style)}'; script-src '{_digest(script)}'",
        icon=b64encode(_read("icon.svg").encode()).decode(),
        style=style,
        data=data.replace("<", r"\u003c"),  # So that no name can end the script element.
        script=script,
    )


def _chart_library() -> str:
    """As a function, since setting it up would delay the first paint."""
    licence, source = _read("uplot/LICENSE"), _read("uplot/uPlot.iife.min.js")
    return f"/*\n{licence}*/\nfunction loadUPlot(Intl) {{\n{source}\nreturn uPlot;\n}}\n"


def _linked(name: str, modules: dict[str, str]) -> dict[str, str]:
    """A module after those that it imports, each as a function that returns its exports."""
    source = _read(f"{name}.js")
    for _, imported in IMPORT.findall(source):
        if imported not in modules:
            modules = _linked(imported, modules)
    exports = ", ".join(exported for _, exported in EXPORT.findall(source))
    body = EXPORT.sub(r"\1", IMPORT.sub(r"const \1 = $\2;", source))
    return modules | {name: f"const ${name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n"}


def _read(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}"

"""The examples and links in the README and the manual work."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from vigild.cli.main import parse
from vigild.config.signatures import parse_signatures
from vigild.daemon.settings import load_settings

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page, language):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == language]


def examples(language):
    return [
        pytest.param(block, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, block in enumerate(blocks(page, language), 1)
    ]


def commands(script):
    """The arguments of each `vigild` in a shell script, up to any pipe or redirection."""
    for line in script.replace("\\\n", " ").splitlines():
        words = shlex.shlex(line, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        for command in re.split(r"\0[|&;<>]+\0", "\0".join(words)):
            program, *arguments = command.removeprefix("sudo\0").split("\0")
            if program in ("vigild", ".venv/bin/vigild"):
                yield arguments


def anchors(page):
    parsed = tokens(page)
    titles = [parsed[index + 1].content for index, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=str)
def test_python_examples_run_in_order(page, tmp_path):
    (tmp_path / "example.py").write_text("\n".join(blocks(page, "python")))
    checkout = {"PYTHONPATH": str(Path.cwd())}  # The lab is not part of the package.
    subprocess.run([sys.executable, "example.py"], cwd=tmp_path, env=os.environ | checkout, check=True)


@pytest.mark.parametrize("text", examples("toml"))
def test_toml_examples_load(text, tmp_path):
    if "signature" in tomllib.loads(text):
        assert parse_signatures(text)
    else:
        (tmp_path / "vigild.toml").write_text(text)
        assert load_settings(tmp_path / "vigild.toml").streams


@pytest.mark.parametrize(
    "arguments", [c for p in PAGES for b in blocks(p, "sh") for c in commands(b)], ids=" ".join
)
def test_commands_parse(arguments):
    assert parse(arguments).func.__name__ == arguments[0]


def test_commands_are_found_behind_sudo_pipes_and_continued_lines():
    script = "sudo vigild label 'a b' \\\n --json > out  # note\ncat x | vigild run\njournalctl -u vigild"
    assert list(commands(script)) == [["label", "a b", "--json"], ["run"]]


@pytest.mark.parametrize("page", PAGES, ids=str)
def test_relative_links_lead_somewhere(page):
    spans = [span for token in tokens(page) for span in token.children or ()]
    for link in [span.attrs.get("href") or span.attrs.get("src") for span in spans]:
        if link and ":" not in link:
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link

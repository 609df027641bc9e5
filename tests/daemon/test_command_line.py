"""The ways in which commands start, and what they print."""

import subprocess
import sys

import pytest

from tests.daemons import PIPED, daemon, usual
from vigild.cli.app import app
from vigild.cli.main import shortcut
from vigild.cli.output import print_rows
from vigild.daemon.wire import PART


@pytest.mark.parametrize(
    "line",
    [
        "run",
        "run --config a.toml",
        "status --json --state here",
        "states",
        "states --config a.toml plant/7 --state here --json",
        "states 12",
    ],
)
def test_the_shortcut_means_what_the_app_would(line):
    command, arguments, _ = app.parse_args(line.split(), exit_on_error=False)
    quick = shortcut(line.split())
    assert (quick.func, quick.keywords) == (command, arguments.arguments)


@pytest.mark.parametrize(
    "line",
    ["", "label", "run -h", "run --json", "status s", "states a b", "states --state", "run --config --help"],
)
def test_help_and_mistakes_are_left_to_the_app(line):
    assert shortcut(line.split()) is None


def test_listing_states_imports_nothing_slow():
    script = "import sys, vigild.cli.main as m; m.shortcut(['states']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"cyclopts", "numpy", "asyncio"} & set(modules)


def test_a_list_that_comes_in_parts_is_whole_running_or_stopped(tmp_path):
    names = sorted(f"s/{number}" for number in range(2 * PART + 1))
    with daemon(tmp_path, PIPED.replace("100", "5")) as d:
        d.send(*(sample | {"device_id": name[2:]} for name in names for sample in usual(5)))
        found, table = d.json("states"), d.cli("states").stdout
        assert [stream["name"] for stream in d.json("status")["streams"]] == names
        assert d.stop() == 0
    assert list(dict.fromkeys(state["stream"] for state in found)) == names
    assert [line.split()[0] for line in table.splitlines()[1:]] == [state["stream"] for state in found]
    assert (d.json("states"), d.cli("states").stdout) == (found, table)


def test_a_table_shows_control_characters_as_text_and_stays_aligned(capsys):
    print_rows([["a\x1b[2J", "100%s"], ["Küche", "b\n"]])
    assert capsys.readouterr().out == "a\\x1b[2J  100%s\nKüche     b\\n\n"

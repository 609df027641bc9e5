"""The ways in which commands start, and what they print."""

import os
import subprocess
import sys

import pytest

from tests.daemon.test_store import learn
from tests.daemons import PIPED, VIGILD, daemon, usual
from vigild.cli.app import app
from vigild.cli.main import shortcut
from vigild.cli.output import print_rows
from vigild.daemon.store import Store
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


@pytest.mark.parametrize(
    "line",
    [
        "status --config vigild.toml",
        "states --json --config vigild.toml",
        "silence s 1h --config vigild.toml",
        "check --wait 0.1 --config vigild.toml",
        "replay rows.csv",
        "--help",
    ],
)
def test_a_closed_output_pipe_ends_a_command_quietly(tmp_path, line):
    (tmp_path / "vigild.toml").write_text('state_dir = "."\n' + PIPED)
    (tmp_path / "rows.csv").write_text("a,b\n" + "".join(f"{row['a']},{row['b']}\n" for row in usual(2000)))
    with Store(tmp_path, create=True) as store:
        learn(store)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as closed:
        streams = {"stdin": subprocess.DEVNULL, "stdout": closed, "stderr": subprocess.PIPE}
        result = subprocess.run([VIGILD, *line.split()], cwd=tmp_path, text=True, **streams)
    assert "Traceback" not in result.stderr
    assert "Broken" not in result.stderr

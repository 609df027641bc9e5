"""The ways in which commands start, and what they print."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.daemon.test_store import learn
from tests.daemons import PIPED, VIGILD, daemon, usual
from vigild.cli.client import Target
from vigild.cli.main import COMMANDS, parse
from vigild.cli.output import print_rows
from vigild.daemon.store import Store
from vigild.daemon.wire import PART


@pytest.mark.parametrize(
    ("line", "several", "named"),
    [
        ("run --config=a.toml", (), {"config": Path("a.toml")}),
        (
            "states --state here 12 --json",
            (),
            {"stream": "12", "target": Target(state=Path("here")), "json": True},
        ),
        ("states --stream a", (), {"stream": "a", "target": Target()}),
        ("silence a --weekly 1h", (), {"stream": "a", "duration": "1h", "weekly": True, "target": Target()}),
        ("label --incident 3 -- -x", (), {"name": "-x", "incident": 3, "target": Target()}),
        ("replay a -o - b --ignore x --ignore y", ("a", "b"), {"output": Path("-"), "ignore": ["x", "y"]}),
        ("demo --no-stay --seconds 0", (), {"stay": False, "seconds": 0}),
    ],
)
def test_arguments_reach_the_command_with_their_types(line, several, named):
    command = parse(line.split())
    assert (command.args, command.keywords) == (several, named)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("stat", "invalid choice: 'stat'"),
        ("run --json", "unrecognized arguments: --json"),
        ("states a --stream b", "STREAM is given twice"),
        ("retire", "STREAM is required"),
        ("label --incident one", "'one' is not a whole number"),
        ("label --kind bad", "invalid choice: 'bad'"),
        ("check --wait 0", "must be > 0"),
        ("replay a --sensitivity nan", "must be >= 0.1 and <= 10"),
    ],
)
def test_a_mistake_on_the_command_line_is_named(capsys, line, problem):
    with pytest.raises(SystemExit, match="2"):
        parse(line.split())
    assert problem in capsys.readouterr().err


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        parse([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: vigild {command}")


def test_listing_states_imports_nothing_slow():
    script = "import sys, vigild.cli.main as m; m.parse(['states']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"rich", "numpy", "asyncio"} & set(modules)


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

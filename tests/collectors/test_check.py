"""`vigild check`, and plug-ins, as a user meets them."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.collectors.support import publish
from tests.daemons import VIGILD, vigild
from tests.servers import free_port
from vigild.collectors.registry import find_source
from vigild.errors import UserError


def check(folder, settings, *arguments, **options):
    (folder / "vigild.toml").write_text(f'state_dir = "state"\n{settings}')
    command = [VIGILD, "check", "--config", folder / "vigild.toml", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=100, **options)


def test_it_prints_what_is_learned_and_why_the_rest_is_not(tmp_path):
    lines = '{"rpm": 900, "hum": 3, "mode": "eco", "note": "hi", "seq": 1, "\\u001b[2J": 1}\n'
    lines += 'nonsense\n{"rpm": 950}'
    result = check(tmp_path, '[streams.fan]\nsource = "pipe"\nignore = ["h*"]', "--wait=60", input=lines)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines()[:7] == [
        "fan (pipe): ok",
        "  stream fan, samples: 2",
        "    learns: rpm=950, mode=eco=1",
        "    states: mode",
        "    ignores (text): note",
        "    ignores (a sequence number): seq",
        "    ignores (in ignore): hum",
    ]
    assert "warm-up: 0:10:00 at a sample a second; 5:00:00 at one a minute" in result.stdout
    assert "dropped 2 as malformed" in result.stdout
    assert "\x1b" not in result.stdout
    assert not (tmp_path / "state").exists()


def test_a_source_that_gives_no_sample_is_not_ok(tmp_path, exporter):
    (tmp_path / "empty").touch()
    (tmp_path / "vigild.toml").write_text(f"""
        streams.polls = {{ source = "prometheus", url = "{exporter}", include = ["node_boot_time_seconds"] }}
        streams.listens = {{ source = "pipe", path = "empty" }}
    """)
    result = vigild("check", "--config", tmp_path / "vigild.toml", "--wait", 2)
    assert result.returncode == 1
    assert "polls (prometheus): FAILED: it answers, but gave no sample" in result.stdout
    assert "listens (pipe): reached" in result.stdout


def test_a_failing_source_fails_the_check_but_hides_no_other(tmp_path, broker):
    publish(broker, ("plant/pump", {"bar": 2.5}), retain=True)
    settings = f"""
        mqtt.url = "mqtt://127.0.0.1:{broker}"
        streams.plant = {{ source = "mqtt", topic = "plant/+" }}
        streams.gone = {{ source = "prometheus", url = "http://127.0.0.1:{free_port()}/metrics" }}
    """
    result = check(tmp_path, settings, "--json", "--wait=3")
    report = json.loads(result.stdout)
    assert (result.returncode, report["ok"], report["broker"]["error"]) == (1, False, None)
    assert "streams.gone" in result.stderr
    assert report["sources"]["plant"]["streams"]["plant/pump"]["features"] == {"bar": 2.5}


def install(folder, name, target):
    (info := folder / "spool-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: spool\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[vigild.collectors]\n{name} = {target}\n")


def test_the_plug_in_in_the_manual_works_once_installed(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/sources.md").read_text()
    (tmp_path / "spool.py").write_text(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1])
    install(tmp_path, "spool", "spool:source")
    settings = '[streams.mail]\nsource = "spool"\nfolder = "spool-1.dist-info"\ninterval = "10ms"'
    result = check(tmp_path, settings, "--json", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert json.loads(result.stdout)["sources"]["mail"]["streams"]["mail"]["features"] == {"files": 2}


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [
        ("other", "os:sep", "choose from host.*other"),
        ("x", "absent:source", "did not load"),
        ("x", "os:sep", "must name"),
    ],
)
def test_a_missing_or_broken_plug_in_is_explained(tmp_path, monkeypatch, name, target, message):
    install(tmp_path, name, target)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match=message):
        find_source("x")

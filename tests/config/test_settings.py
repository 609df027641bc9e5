import re
from datetime import timedelta
from pathlib import Path

import pytest

from vigild.config.loading import SettingsError
from vigild.daemon.settings import load_settings

EXAMPLE = Path(__file__).parents[2] / "config/vigild.toml"
HOST = '[streams.host]\nsource = "host"\n'


def loaded(folder, text, encoding="utf-8"):
    (folder / "vigild.toml").write_text(text, encoding=encoding)
    return load_settings(folder / "vigild.toml")


def test_no_settings_watch_the_host_and_listen_on_loopback(tmp_path):
    settings = loaded(tmp_path, "")
    assert [table.source for table in settings.streams.values()] == ["host"]
    assert (settings.http.host, settings.http.port, settings.mqtt) == ("127.0.0.1", 9753, None)


def test_the_example_holds_the_defaults_and_loads_with_every_key_enabled(tmp_path):
    defaults, text = loaded(tmp_path, ""), EXAMPLE.read_text()
    assert loaded(tmp_path, text) == defaults
    full = loaded(tmp_path, re.sub(r"(?m)^#(?=\S)", "", text))
    assert (full.limits, full.http) == (defaults.limits, defaults.http)
    assert full.mqtt.tls
    assert full.streams["host"].warmup_length() == timedelta(hours=1)


def test_a_file_from_windows_reads_like_a_clean_one(tmp_path):
    text = f'node = "büro"\n{HOST}'
    assert loaded(tmp_path, text.replace("\n", "\r\n"), "utf-8-sig") == loaded(tmp_path, text)


def test_paths_are_relative_to_the_file(tmp_path):
    settings = loaded(tmp_path, 'state_dir = "state"')
    assert (settings.state_dir, settings.signatures_dir) == (tmp_path / "state", tmp_path / "signatures")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('statedir = "x"', "statedir: unknown key; did you mean state_dir?"),
        ('[stream.host]\nsource = "host"', "stream: unknown key; did you mean streams?"),
        ("[http]\nport = 80", "http.port: unknown key; the keys here are listen"),
        (HOST + 'intervall = "1s"', "streams.host.intervall: unknown key; did you mean interval?"),
        (HOST + "[mqtt]\nurl = 'mqtt://a'\nuser = 'x'", "mqtt.user: unknown key; did you mean username?"),
        (HOST + "interval = 5", 'streams.host.interval: 5 is not a positive duration: write it like "30s"'),
        (HOST + 'warmup = "soon"', "streams.host: warmup 'soon' is not a positive duration"),
        (HOST + "warmup = 1.5", "streams.host.warmup: expected a whole number or text in quotes"),
        (HOST + "sensitivity = 0", "streams.host.sensitivity: expected a number >= 0.1"),
        (HOST + 'ignore = "cpu*"', "streams.host.ignore: expected a list in square brackets"),
        (HOST + 'direction.a = "high"', 'streams.host.direction: choose from "up", "down", "both"'),
        ('[streams.a]\nsource = "hots"', "streams.a.source: there is no source 'hots': choose from host"),
        ("[streams.a]", "streams.a: write it as a table [streams.a] with a source"),
        ('[streams."a/b"]\nsource = "host"', 'streams.a/b: choose a name without "/"'),
        ('[streams.a]\nsource = "mqtt"', "streams.a.topic: this key is required"),
        ('[[streams]]\nsource = "host"', "streams: write each one as a table"),
        ('[mqtt]\nurl = "broker:1883"', 'mqtt: write url like "mqtt://broker:1883"'),
        ('[mqtt]\nurl = "mqtt://a"\nversion = "4"', 'mqtt.version: choose from "5", "3.1.1"'),
        ('[mqtt]\nurl = "mqtt://a"\nca_file = "x"', 'mqtt: certificates need TLS: start url with "mqtts://"'),
        ('[http]\nlisten = "9753"', 'http: write listen like "127.0.0.1:9753"'),
        (HOST + "range.a = [1]", "streams.host.range: expected a list in square brackets of length 2"),
        (HOST + "ignore = ['a', 1]", "streams.host.ignore[1]: expected text in quotes, got a whole number"),
        ("[notify.ops]\nurl = 'json://a'\nseverity = 'bad'", 'notify.ops.severity: choose from "info"'),
        ("[[severity]]\nkinds = 'no_data'", "severity[0].kinds: unknown key; did you mean kind?"),
        ("http = 1", "http: expected a table, got a whole number"),
        ("state_dir = 3", "state_dir: expected a path in quotes"),
        ('signatures_dir = "absent"', "signatures_dir: there is no folder"),
        ("node = web1", "line 1"),
    ],
)
def test_an_error_names_the_key_and_suggests_the_fix(tmp_path, text, message):
    with pytest.raises(SettingsError, match=re.escape(message)):
        loaded(tmp_path, text)


@pytest.mark.parametrize("text", ['url = "mqtt://me:hunter2@a"', 'url = "mqtt://a"\npassword = "hunter2"'])
def test_a_password_in_the_file_is_refused_and_not_repeated(tmp_path, text):
    with pytest.raises(SettingsError, match="password_file") as error:
        loaded(tmp_path, f"[mqtt]\n{text}")
    assert "hunter2" not in str(error.value)

import json
import os
import pty
import socket
import subprocess
from collections import Counter

import pytest

from tests.daemons import PIPED, VIGILD, daemon, publishing, retained, usual, vigild
from tests.servers import running, wait_for
from vigild.daemon.health import TABLE_REASONS
from vigild.daemon.message import KINDS
from vigild.daemon.metrics import PIECE_STREAMS

UNITS = PIPED + 'by = ["unit"]\n'


def test_without_a_broker_alerts_reach_the_log_and_metrics_and_are_not_repeated_after_a_crash(tmp_path):
    with daemon(tmp_path, PIPED) as d:
        assert {s.labels["kind"]: s.value for s in d.series("vigild_alerts_total")} == dict.fromkeys(KINDS, 0)
        drops = d.series("vigild_dropped_samples_total", stream="s")
        assert [(s.labels["reason"], s.value) for s in drops] == [(reason, 0) for reason in TABLE_REASONS]
        assert d.metric("vigild_warming_up") == 1
        d.warm_up()
        assert d.metric("vigild_new_categories_total") == d.metric("vigild_warming_up") == 0
        d.upset()
        assert d.raised()
        assert d.log("warming up")
        assert d.log("warm-up finished")
        assert (
            d.metric("vigild_incident_open") == d.metric("vigild_incidents_total", severity="critical") == 1
        )
        assert d.metric("vigild_last_alert_timestamp_seconds", feature="a")
        assert d.metric("vigild_outbox_alerts") == 0
        assert d.get("/healthz").json()["status"] == "ok"
        categories = d.metric("vigild_categories")
    with daemon(tmp_path, PIPED) as d:
        assert (d.metric("vigild_warming_up"), d.metric("vigild_categories")) == (0, categories)
        assert d.metric("vigild_last_alert_timestamp_seconds", feature="a")
        d.upset(1)
        assert d.metric("vigild_new_categories_total") == 0


def test_a_clean_stop_keeps_an_unfinished_warm_up_and_tells_systemd(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{tmp_path}"[:100])
        systemd.settimeout(30)
        env = os.environ | {"NOTIFY_SOCKET": f"@{tmp_path}"[:100], "WATCHDOG_USEC": "300000"}
        with daemon(tmp_path, PIPED, env=env) as d:
            assert systemd.recv(999).startswith(b"READY=1\n")
            assert [systemd.recv(999), systemd.recv(999)] == [b"WATCHDOG=1"] * 2
            d.send(*usual(60))
            while d.process.poll() is None and systemd.recv(999) != b"STOPPING=1":
                d.process.terminate()
            assert d.process.wait(30) == 0
    assert d.json("status")["streams"][0]["samples"] == 60
    assert [path.name for path in d.state.glob("vigild*")] == ["vigild.db"]


def test_a_second_daemon_is_refused(tmp_path):
    with daemon(tmp_path, PIPED) as d:
        second = d.cli("run")
        assert (second.returncode, "another vigild is using" in second.stderr) == (1, True)
        assert d.json("status")["running"]


@pytest.mark.parametrize("settings", ["stat_dir = 1", 'state_dir = "."'])
def test_bad_settings_and_a_damaged_state_exit_with_the_code_that_stops_restarts(tmp_path, settings):
    (tmp_path / "vigild.toml").write_text(f'{settings}\nhttp.listen = "127.0.0.1:0"')
    (tmp_path / "vigild.db").write_text("damaged")
    result = vigild("run", "--config", tmp_path / "vigild.toml")
    assert (result.returncode, result.stderr.count("\n")) == (78, 1)
    assert (tmp_path / "vigild.db").read_text() == "damaged"


def test_the_log_is_plain_on_a_terminal(tmp_path):
    (tmp_path / "vigild.toml").write_text('state_dir = "state"\nhttp.listen = "127.0.0.1:0"')
    screen, terminal = pty.openpty()
    with (
        running(VIGILD, "run", "--config", tmp_path / "vigild.toml", stderr=terminal),
        os.fdopen(screen) as lines,
    ):
        os.close(terminal)
        first = lines.readline()
    assert "ready" in first
    assert not first.startswith("{")


def test_one_failing_collector_does_not_stop_another_and_recovers(tmp_path):
    with daemon(tmp_path, PIPED + '[streams.file]\nsource = "pipe"\npath = "late.jsonl"') as d:
        wait_for(lambda: d.metric("vigild_collector_failures_total", collector="file"))
        d.send(*usual(5))
        assert {s.labels["collector"]: s.value for s in d.series("vigild_collector_up")} == {
            "s": 1,
            "file": 0,
        }
        assert d.get("/healthz").json()["status"] == "degraded"
        assert "late.jsonl" in d.cli("status").stdout
        (tmp_path / "late.jsonl").touch()
        wait_for(lambda: d.metric("vigild_collector_up") == 2)


def test_bad_input_and_streams_past_the_limit_are_counted_and_logged_sparingly(tmp_path):
    with daemon(tmp_path, UNITS + "[limits]\nstreams = 3") as d:
        d.process.stdin.write("{broken\n" * 500)
        d.process.stdin.writelines(json.dumps({"unit": f"u{unit}", "a": 1.5}) + "\n" for unit in range(100))
        d.process.stdin.close()
        wait_for(lambda: d.log("collector reached the end of its input"))
        assert d.metric("vigild_dropped_samples_total", stream="s", reason="malformed") == 500
        assert d.metric("vigild_dropped_samples_total", stream="s", reason="too_many_streams") == 97
        assert d.metric("vigild_streams") == 3
        assert len(d.log("input dropped")) < 5


def test_any_text_can_name_a_stream(tmp_path, broker):
    unit = 'a/+#"\\\N{SNOWMAN}'
    with daemon(tmp_path, UNITS + publishing(broker)) as d:
        d.warm_up(unit=unit)
        d.upset(unit=unit)
        assert d.metric("vigild_incident_open", stream=f"s/{unit}") == 1
        subprocess.run(["promtool", "check", "metrics"], input=d.get("/metrics").content, check=True)
        assert unit in d.cli("status").stdout
        wait_for(lambda: "vigild/test/s%2Fa%2F%2B%23%22%5C%E2%98%83/state" in retained(broker))


def test_a_stream_that_never_warms_up_expires_quietly(tmp_path, broker):
    with daemon(tmp_path, UNITS + publishing(broker) + '[limits]\nexpire_after = "1500ms"') as d:
        d.warm_up(unit="kept")
        d.send({"unit": "passing", "a": 1.5})
        wait_for(lambda: not d.series("vigild_samples_total", stream="s/passing"))
        wait_for(lambda: set(retained(broker)) == {"vigild/test/status", "vigild/test/s%2Fkept/state"})
        assert not [alert for alert in d.log("alert") if alert["stream"] == "s/passing"]
    assert [stream["name"] for stream in d.json("status")["streams"]] == ["s/kept"]


def test_a_reload_keeps_what_was_learned_and_refuses_bad_settings(tmp_path, broker):
    host = '[streams.host]\nsource = "host"\ninterval = "100ms"\n'
    with daemon(tmp_path, PIPED) as d:
        d.warm_up()
        d.reload(PIPED + "sensitivty = 2")
        assert "did you mean sensitivity?" in d.json("status")["settings_problem"]
        assert d.metric("vigild_settings_ok") == 0

        d.reload(host + publishing(broker))
        wait_for(
            lambda: d.metric("vigild_samples_total", stream="host") and d.metric("vigild_mqtt_connected")
        )
        assert d.metric("vigild_samples_total", stream="s") is None

        d.reload(PIPED + 'ignore = ["a"]')
        assert (d.metric("vigild_settings_ok"), d.metric("vigild_warming_up", stream="s")) == (1, 0)
        assert retained(broker)["vigild/test/status"] == b"offline"
        d.upset()
        assert d.metric("vigild_new_categories_total") == 0
        d.upset(b=5000.0)
        assert d.metric("vigild_new_categories_total")


def test_a_page_of_metrics_that_was_compressed_in_pieces_is_whole(tmp_path):
    with daemon(tmp_path, PIPED) as d:
        d.send(*({"device_id": f"pümp{number}", "a": 1} for number in range(4 * PIECE_STREAMS + 1)))
        subprocess.run(["promtool", "check", "metrics"], input=d.get("/metrics").content, check=True)
        counts = Counter(series.labels["stream"] for series in d.series("vigild_alerts_total"))
    assert counts == {f"s/pümp{number}": len(KINDS) for number in range(4 * PIECE_STREAMS + 1)}


def test_metrics_on_loopback_answer_only_to_its_names(tmp_path):
    with daemon(tmp_path, PIPED) as d:
        answers = {
            host: d.get("/metrics", headers={"Host": host}) for host in ("localhost:9753", "example.org")
        }
    assert [answer.status_code for answer in answers.values()] == [200, 403]
    assert "vigild_" not in answers["example.org"].text

import json
import shutil
import stat

import pytest

from tests.daemons import PIPED, alerts_in, daemon, publishing, retained, subscriber, usual, vigild
from tests.servers import wait_for


def categories(d):
    return {alert["category"] for alert in d.log("alert") if alert["kind"] == "new_category"}


def test_status_is_the_same_running_or_stopped_even_in_a_deep_folder(tmp_path):
    (folder := tmp_path / ("deep" * 40)).mkdir()
    with daemon(folder, PIPED) as d:
        d.warm_up()
        d.upset()
        assert stat.filemode((d.state / "control.sock").stat().st_mode) == "srw-------"
        live = d.json("status")
        assert d.stop() == 0
    stopped = d.json("status")
    assert (live["running"], stopped["running"]) == (True, False)
    for key in "name", "samples", "categories", "incident", "severity":
        assert live["streams"][0][key] == stopped["streams"][0][key] is not None
    assert "test: not running" in vigild("status", "--state", d.state).stdout


def test_a_silenced_stream_neither_alerts_nor_learns_even_across_a_restart(tmp_path):
    with daemon(tmp_path, PIPED) as d:
        d.warm_up()
        assert d.json("silence", "s", "1h")["silenced_until"]
    with daemon(tmp_path, PIPED) as d:
        d.upset(1)
        assert (d.metric("vigild_silenced"), d.raised()) == (1, [])
        assert d.cli("silence", "s", "10ms").returncode == 0
        wait_for(lambda: d.metric("vigild_silenced") == 0)
        d.upset(1)
        assert d.metric("vigild_new_categories_total")


def test_a_backup_made_while_running_starts_another_daemon(tmp_path):
    (other := tmp_path / "other/state").mkdir(parents=True)
    with daemon(tmp_path, PIPED) as d:
        d.warm_up()
        d.upset()
        d.upset(1)
        assert d.json("backup", tmp_path / "copy.db")["streams"] == 1
        assert "exists" in d.cli("backup", tmp_path / "copy.db").stderr
        assert "the state itself" in d.cli("backup", d.state / "vigild.db", "--force").stderr
        d.upset()
        assert d.raised()
    assert [path.name for path in tmp_path.glob("*copy*")] == ["copy.db"]
    shutil.copy(tmp_path / "copy.db", other / "vigild.db")
    with daemon(other.parent, PIPED) as restored:
        assert restored.json("status")["streams"][0]["samples"] == 360
        restored.upset(5)
        assert restored.raised()
        assert min(categories(restored)) > max(categories(d))


def test_relearning_resolves_the_incident_reuses_no_id_and_can_be_undone(tmp_path):
    with daemon(tmp_path, PIPED) as d:
        d.warm_up()
        d.upset()
        known = d.json("relearn", "s")["archived_categories"]
        assert d.raised()
        assert d.log("alert")[-1]["kind"] == "resolved"
        assert (d.metric("vigild_warming_up"), d.metric("vigild_incident_open")) == (1, 0)
        old = [alert["category"] for alert in d.log("alert") if alert["kind"] == "new_category"]
        d.warm_up()
        d.upset(1)
        assert d.raised()
        assert len(categories(d)) == d.metric("vigild_new_categories_total") > len(old)
        assert d.json("relearn", "s", "--undo")["categories"] == known


@pytest.mark.parametrize("live", [True, False])
def test_retiring_clears_series_and_retained_topics_and_reuses_no_id(tmp_path, broker, live):
    settings = PIPED + publishing(broker, "home_assistant = true")
    with subscriber(broker) as messages:
        with daemon(tmp_path, settings) as first:
            first.warm_up()
            first.upset()
            wait_for(lambda: len(retained(broker)) == 5)
            if not live:
                first.stop()
            assert vigild("retire", "s", "--state", first.state).returncode == 0
            assert not live or first.metric("vigild_samples_total") is None
        with daemon(tmp_path, settings) as d:
            wait_for(lambda: set(retained(broker)) == {"vigild/test/status"})
            wait_for(lambda: alerts_in(messages)[-1]["kind"] == "resolved")
            assert {alert["node"] for alert in alerts_in(messages)} == {"test"}
            d.warm_up()
            d.upset(1)
            assert d.raised()
            assert min(categories(d)) > max(categories(first))


def test_mistakes_get_a_plain_message(tmp_path):
    assert "there is no state in" in vigild("status", "--state", tmp_path).stderr
    with daemon(tmp_path, PIPED.replace("streams.s", "streams.pump")) as d:
        d.warm_up()
        assert "there is no stream 'pumb'; try 'pump'" in d.cli("retire", "pumb").stderr
        assert "not a positive duration" in d.cli("silence", "pump", "soon").stderr
        assert "there is no archive" in d.cli("relearn", "pump", "--undo").stderr
        assert "cannot write" in d.cli("backup", tmp_path / "absent/copy.db").stderr
        assert json.loads(d.cli("status", "--json").stdout)["streams"][0]["samples"] == 300


@pytest.mark.parametrize("warmup", ["1000", '"2h"'])
def test_a_state_folder_alone_tells_what_the_configured_warm_up_lacks(tmp_path, warmup):
    with daemon(tmp_path, PIPED) as d:
        d.send(*usual(50))
        d.json("backup", tmp_path / "saved.db")
        d.reload(PIPED.replace("100", warmup))
        [live] = d.json("status")["streams"]
        assert d.stop() == 0
    [stopped] = json.loads(vigild("status", "--json", "--state", d.state).stdout)["streams"]
    assert (stopped["lacks"], stopped["progress"]) == (live["lacks"], live["progress"])

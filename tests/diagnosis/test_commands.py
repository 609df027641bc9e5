import json
import subprocess

import pytest
import yaml

from tests.daemons import PIPED, daemon, usual
from tests.servers import wait_for
from vigild.cli.explain import rule_file
from vigild.config.signatures import parse_signatures
from vigild.detection.diagnosis.rules import Condition, Rule


def promtool(*arguments):
    done = subprocess.run(["promtool", *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def upset(running):
    running.upset(1)
    running.send(*usual(150, seed=1))


def test_a_state_is_labelled_explained_and_shared_while_the_daemon_runs_or_is_stopped(tmp_path):
    with daemon(tmp_path, PIPED) as running:
        running.warm_up()
        upset(running)
        assert running.json("label", "cold", "--incident", 1, "--note", "wiki/cold")["kind"] == "fault"
        upset(running)
        wait_for(lambda: [alert for alert in running.log("alert") if alert["kind"] == "known_fault"])
        [state] = [state for state in running.json("states") if state["label"] == "cold"]
        assert (state["visits"], state["typical"]["a"] < 0) == (2, True)
        assert running.metric("vigild_feature_value", stream="s", feature="a") == pytest.approx(10, abs=1)
        running.process.kill()

    rule = running.json("explain", "cold", "--prometheus", tmp_path / "cold.yml")
    assert (rule["rule"].startswith("a <= "), rule["precision"], rule["recall"]) == (True, 1, 1)
    promtool("check", "rules", tmp_path / "cold.yml")
    assert "File exists" in running.cli("explain", "cold", "--prometheus", tmp_path / "cold.yml").stderr

    assert "stays quiet" in running.cli("label", "cold", "--kind", "normal").stdout
    [signature] = parse_signatures(running.cli("signature", "cold").stdout)
    assert (signature.kind, signature.low, signature.note) == ("normal", ("a",), "wiki/cold")
    assert "cold" in running.cli("states", "s").stdout
    assert "wiki/cold" in running.cli("label").stdout

    refused = running.cli("label", "hot", "--category", 999)
    assert (refused.returncode, refused.stderr) == (1, "vigild: there is no category 999\n")
    assert running.json("label", "cold", "--remove")["removed"]
    assert running.json("label") == []


def test_a_label_is_given_renamed_and_removed_on_all_like_streams_with_one_command(tmp_path):
    def labels():
        return {(use["stream"], use["name"]) for use in running.json("label")}

    with daemon(tmp_path, PIPED + 'by = ["device"]\n') as running:
        for port in "p1", "p2", "q":
            running.warm_up(device=port)
        running.upset(1, device="p1")
        first = "--stream", "s/p1", "--incident", 1, "--like", "s/p*"
        assert running.json("label", "cold", *first)["also"] == ["s/p2"]
        running.upset(1, device="p2")
        wait_for(
            lambda: [a for a in running.log("alert") if a["stream"] == "s/p2" and "cold" in a["summary"]]
        )
        running.json("label", "frozen", *first)
        assert labels() == {("s/p1", "frozen"), ("s/p2", "frozen")}
        running.json("label", "--remove", *first)
        assert labels() == set()


def test_the_prometheus_rule_fires_when_the_rule_holds_whatever_the_names(tmp_path):
    stream, odd = 'pump "1"\\', "a{b}: é"
    rule = Rule(
        [[Condition(odd, ">", 5), Condition("b", "<=", -1e-7)], [Condition("c", ">", 2e20)]], 1, 1, 1, 1
    )
    text = rule_file(rule, "{{ .x }} leak", stream)
    (tmp_path / "rule.yml").write_text(text)
    values = {odd: "9 9 0 0", "b": "-1 0 -1 0", "c": "0 0 0 3e20"}
    fired = {
        "exp_labels": {"stream": stream, "severity": "warning"},
        "exp_annotations": {"summary": f"{stream} looks like {{{{ .x }}}} leak"},
    }
    name = yaml.safe_load(text)["groups"][0]["rules"][0]["alert"]
    selector = "vigild_feature_value{{stream={},feature={}}}"
    case = {
        "interval": "1m",
        "input_series": [
            {"series": selector.format(json.dumps(stream), json.dumps(feature)), "values": series}
            for feature, series in values.items()
        ],
        "alert_rule_test": [
            {"eval_time": f"{minute}m", "alertname": name, "exp_alerts": [fired] * holds}
            for minute, holds in enumerate([True, False, False, True])
        ],
    }
    (tmp_path / "test.yml").write_text(yaml.safe_dump({"rule_files": ["rule.yml"], "tests": [case]}))
    promtool("test", "rules", tmp_path / "test.yml")

"""The shipped rules, routes and dashboards, against a real daemon, Prometheus and Alertmanager."""

import json
import re
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from grafana.generate import FOLDER, render
from tests.daemons import PIPED, daemon, usual
from tests.servers import alertmanager, free_port, prometheus, promql, wait_for, webhook

STREAM = 'pump "A" (1).*\\x|y'
LABEL = 'valve {{ 1 }} "stuck"'
SHIPPED = Path("prometheus").resolve()


def routes(port):
    settings = yaml.safe_load((SHIPPED / "alertmanager.yml").read_text())
    settings["route"] |= {"group_wait": "0s", "group_interval": "1s"}
    settings["receivers"][-1]["webhook_configs"] = [{"url": f"http://127.0.0.1:{port}"}]
    return yaml.safe_dump(settings)


def scraping(daemon_port, alertmanager_port):
    text = (SHIPPED / "prometheus.yml").read_text().replace("15s", "500ms")
    text = text.replace(":9753", f":{daemon_port}").replace(":9093", f":{alertmanager_port}")
    return text.replace("rules.yml", str(SHIPPED / "rules.yml"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A stream in which a labelled fault has returned, watched with the shipped settings."""
    folder, port, manager = tmp_path_factory.mktemp("site"), free_port(), free_port()
    with (
        webhook() as (pager, pages),
        alertmanager(folder, manager, routes(pager)),
        daemon(folder, PIPED.replace("streams.s", f"streams.'{STREAM}'")) as vigild,
        prometheus(folder, port, scraping(vigild.port, manager)),
    ):
        vigild.warm_up()
        vigild.upset(1)
        vigild.json("label", LABEL, "--incident", "1", "--note", "Open the bypass.")
        vigild.send(*usual(1000))
        vigild.upset(1)
        wait_for(lambda: promql(port, "query", query="count_over_time(vigild_score[1h]) > 3")["result"], 60)
        wait_for(lambda: promql(port, "query", query="vigild_incident_severity == 3")["result"])
        yield SimpleNamespace(port=port, host=f"127.0.0.1:{vigild.port}", pages=pages)


def test_the_rules_pass_their_unit_tests():
    subprocess.run(["promtool", "test", "rules", SHIPPED / "rules.test.yml"], check=True)


@pytest.mark.parametrize(
    ("severity", "receiver"), [("critical", "pager"), ("warning", "quiet"), ("info", "quiet")]
)
def test_critical_alone_pages(severity, receiver):
    command = ["amtool", "config", "routes", "test", f"--config.file={SHIPPED}/alertmanager.yml"]
    subprocess.run([*command, f"--verify.receivers={receiver}", f"severity={severity}"], check=True)


def test_a_known_fault_pages_as_a_situation_with_its_values_runbook_and_link(site):
    def of_the_fault():
        alerts = [alert for page in list(site.pages) for alert in page["alerts"]]
        return [alert for alert in alerts if LABEL in alert["annotations"]["summary"]]

    page = wait_for(of_the_fault, 60)[0]
    assert page["labels"]["alertname"] == "VigildSituation"
    said = page["annotations"]
    assert re.match(rf"{re.escape(STREAM)}: .*a is -20, expected \d", said["summary"])
    assert said["runbook"] == "Open the bypass."
    assert said["link"].startswith(f"http://{site.host}/#stream=pump")


def test_the_incidents_own_alert_has_its_label_main_feature_values_and_link(site):
    def critical():
        alerts = [
            each for each in promql(site.port, "alerts")["alerts"] if each["labels"].get("stream") == STREAM
        ]
        return [each["annotations"] for each in alerts if each["labels"]["severity"] == "critical"]

    said = wait_for(critical)[0]
    assert said["summary"] == f"{STREAM} on {site.host}: {LABEL} (known_fault, main feature a)"
    assert "a is -20, expected" in said["description"]
    assert said["link"].startswith(f"http://{site.host}/#stream=pump")


def test_the_committed_dashboards_are_current():
    assert {path: path.read_text() for path in FOLDER.iterdir()} == render(), "run python -m grafana.generate"


def interpolate(expression, chosen):
    """Fill in variables as Grafana does. None stands for All."""
    for name, value in chosen.items():
        pattern = ".*" if value is None else re.sub(r"[\\^$*+?.()|\[\]{}/]", r"\\\g<0>", value)
        expression = expression.replace(f"${{{name}:regex}}", pattern)
    return re.sub(r"\$__(interval|rate_interval|range)\b", "1m", expression)


def offered(site, variable, chosen):
    selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
    return promql(site.port, f"label/{label}/values", **{"match[]": interpolate(selector, chosen)})


def test_every_dashboard_query_returns_data(site):
    for path in render():
        dashboard = json.loads(path.read_text())
        _, hosts, streams = dashboard["templating"]["list"]
        chosen = {"host": site.host, "stream": STREAM}
        assert offered(site, hosts, chosen) == [site.host]
        assert offered(site, streams, chosen) == [STREAM]

        targets = [target for panel in dashboard["panels"] for target in panel["targets"]]
        targets += dashboard["annotations"].get("list", [])
        for choice in [chosen, dict.fromkeys(chosen)] if streams["includeAll"] else [chosen]:
            for target in targets:
                now, expression = time.time(), interpolate(target["expr"], choice)
                start = now if target.get("instant") else now - 60
                series = promql(site.port, "query_range", query=expression, start=start, end=now, step=1)
                assert series["result"], expression
                for label in re.findall(r"{{(\w+)}}", json.dumps(target)):
                    assert label in series["result"][0]["metric"], expression


def test_no_step_is_a_variable_or_shorter_than_the_longest_scrape_interval():
    for text in render().values():
        dashboard = json.loads(text)
        steps = [target["interval"] for panel in dashboard["panels"] for target in panel["targets"]]
        assert {*steps, *(each["step"] for each in dashboard["annotations"].get("list", []))} == {"1m"}

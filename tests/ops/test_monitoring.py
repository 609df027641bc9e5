"""The shipped rules, routes and dashboards, against a real daemon, Prometheus and Alertmanager."""

import json
import re
import subprocess
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import pytest
import yaml

from grafana.generate import FOLDER, render
from tests.daemons import PIPED, daemon, usual
from tests.servers import alertmanager, free_port, prometheus, promql, wait_for

STREAM = 'pump "A" (1).*\\x|y'
LABEL = 'valve {{ 1 }} "stuck"'
SHIPPED = Path("prometheus").resolve()


@contextmanager
def pager():
    """A webhook's address, and the alerts that it has been sent."""
    alerts = []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            alerts.extend(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["alerts"])
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", alerts
        finally:
            server.shutdown()


def routes(webhook):
    settings = yaml.safe_load((SHIPPED / "alertmanager.yml").read_text())
    settings["route"] |= {"group_wait": "0s", "group_interval": "1s"}
    settings["receivers"][-1]["webhook_configs"] = [{"url": webhook}]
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
        pager() as (webhook, pages),
        alertmanager(folder, manager, routes(webhook)),
        daemon(folder, PIPED.replace("streams.s", f"streams.'{STREAM}'")) as vigild,
        prometheus(folder, port, scraping(vigild.port, manager)),
    ):
        vigild.warm_up()
        vigild.upset(1)
        vigild.json("label", LABEL, "--incident", "1")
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


def test_a_known_fault_pages_with_its_label_and_main_feature(site):
    page = wait_for(lambda: site.pages, 60)[0]
    assert page["labels"].items() >= {("alertname", "VigildIncident"), ("stream", STREAM)}
    assert page["annotations"]["summary"] == f"{STREAM} on {site.host}: {LABEL} (known_fault, main feature a)"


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

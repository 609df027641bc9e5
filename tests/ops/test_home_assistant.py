"""The entities in a real Home Assistant. It needs uv, which finds or fetches Python 3.14."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.daemons import PIPED, daemon, publishing
from tests.servers import free_port, mosquitto, running, wait_for

PACKAGES = ["homeassistant==2026.12.4", "paho-mqtt==2.1.0", "aiohasupervisor==0.11.0"]
UNITS = PIPED + 'by = ["unit"]\n'


@pytest.mark.long
@pytest.mark.timeout(900)
def test_entities_follow_their_streams_and_leave_without_a_complaint(tmp_path):
    subprocess.run(["uv", "venv", "--quiet", "--no-project", "--python=3.14", tmp_path / "venv"], check=True)
    python = tmp_path / "venv/bin/python"
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", python, *PACKAGES], check=True)
    # In a network of its own, Home Assistant can reach nothing but the broker.
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]
    subprocess.run([*isolated, sys.executable, "-m", "tests.ops.test_home_assistant", tmp_path], check=True)


def scenario(folder):
    lines, port = [], free_port()
    (folder / "configuration.yaml").touch()

    def said(key):
        return [facts for facts in map(json.loads, list(lines)) if key in facts]

    def states(unit):
        latest = {facts["entity"]: facts["state"] for facts in said("entity") if unit in facts["entity"]}
        return {entity.rpartition("_")[2]: state for entity, state in latest.items() if state is not None}

    core = folder / "venv/bin/python", Path(__file__).with_name("home_assistant_core.py"), folder, port
    mqtt = publishing(port, "home_assistant = true")
    with (
        mosquitto(folder, port),
        running(*core, stdout=subprocess.PIPE, text=True) as home,
        daemon(folder, UNITS + mqtt) as d,
    ):
        threading.Thread(target=lines.extend, args=[home.stdout], daemon=True).start()
        wait_for(lambda: said("ready") or home.poll() is not None, 300)
        assert said("ready") == [{"ready": "loaded"}], lines
        at_start = said("complaint")
        for unit in "pump", "valve":
            d.warm_up(unit=unit)
            wait_for(lambda unit=unit: states(unit).get("state") == "familiar", 60)
            assert states(unit)["problem"] == "off"
            d.upset(2, unit=unit)
            wait_for(lambda unit=unit: states(unit)["problem"] == "on" and float(states(unit)["score"]) > 1)

        d.json("retire", "s/pump")
        wait_for(lambda: not states("pump"))
        assert states("valve")["problem"] == "on"
        d.reload('[streams.other]\nsource = "pipe"\n' + mqtt)
        wait_for(lambda: not states("valve"))

        d.reload(UNITS + mqtt)
        wait_for(lambda: states("valve").get("problem") == "off")
        d.process.kill()
        wait_for(lambda: set(states("valve").values()) == {"unavailable"})
        time.sleep(1)
        assert said("complaint") == at_start, said("complaint")


if __name__ == "__main__":
    scenario(Path(sys.argv[1]))

"""Input that comes while the daemon is away is judged once it is back."""

import json
import signal

import pytest

from tests.collectors.support import publish
from tests.daemons import PIPED, daemon, publishing, usual
from tests.servers import wait_for

FAULT = [{"a": 900.0, "b": 20.0}] * 30


@pytest.mark.parametrize("ending", ["terminate", "kill"])
@pytest.mark.parametrize("source", ["mqtt", "file"])
def test_a_fault_during_a_restart_alerts_once(tmp_path, broker, source, ending):
    (path := tmp_path / "lines").touch()
    settings = PIPED + 'path = "lines"'
    if source == "mqtt":
        settings = PIPED.replace("pipe", "mqtt") + 'topic = "tank"\n' + publishing(broker)

    def send(samples):
        if source == "mqtt":
            publish(broker, *(("tank", sample) for sample in samples))
            return
        with path.open("a") as file:
            file.writelines(json.dumps(sample) + "\n" for sample in samples)

    with daemon(tmp_path, settings) as d:
        wait_for(lambda: d.metric("vigild_collector_up"))
        send(usual(300))
        wait_for(lambda: d.metric("vigild_samples_total") == 300)
        d.json("backup", tmp_path / "saved.db")
        getattr(d.process, ending)()
        d.process.wait()
    for fault, samples in (1, 330), (0, 360):
        send(FAULT)
        with daemon(tmp_path, settings) as d:
            wait_for(lambda: d.metric("vigild_samples_total") >= 30)
            wait_for(lambda samples=samples: d.json("status")["streams"][0]["samples"] == samples)
            assert d.metric("vigild_incidents_total", severity="warning") <= fault
            assert (d.metric("vigild_incident_open"), d.metric("vigild_dropped_samples_total")) == (1, 0)
            assert bool(d.raised()) == bool(fault)
            assert d.stop() == 0


def test_more_messages_than_the_broker_would_queue_outlast_a_stall(tmp_path, broker):
    with daemon(tmp_path, '[streams.s]\nsource = "mqtt"\ntopic = "tank"\n' + publishing(broker)) as d:
        wait_for(lambda: d.metric("vigild_collector_up"))
        d.process.send_signal(signal.SIGSTOP)
        publish(broker, *(("tank", sample) for sample in usual(3000)))
        d.process.send_signal(signal.SIGCONT)
        wait_for(lambda: d.metric("vigild_samples_total") == 3000)

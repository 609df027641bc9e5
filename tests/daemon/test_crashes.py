"""kill -9 at random moments, while many streams learn and alert."""

import json
import random
import threading
import time
from contextlib import suppress

import pytest

from tests.daemons import FLEET, PIPED, alerts_in, daemon, ids_in, publishing, subscriber, usual
from tests.servers import free_port, mosquitto, wait_for
from vigild.daemon.saver import BURST
from vigild.daemon.store import Store

SETTINGS = PIPED + 'by = ["unit"]\n[limits]\nhistory = 1_000_000\n'


def feed(pipe, life):
    """Ten units that jump to a new state now and then, five of them known from the life before."""
    rng = random.Random(life)
    levels = {f"u{5 * life + unit}": [0, 0] for unit in range(10)}
    with suppress(OSError), pipe:
        for step in range(20_000):
            for unit, level in levels.items():
                if step > 150 and rng.random() < 0.03:
                    level[rng.randrange(2)] = rng.choice([0, 1, -1]) * 10 ** rng.uniform(1, 4)
                sample = {"unit": unit, "a": level[0] + rng.random(), "b": level[1] + rng.random()}
                pipe.write(json.dumps(sample) + "\n")


@pytest.mark.parametrize("kills", [4, pytest.param(200, marks=[pytest.mark.long, pytest.mark.timeout(3600)])])
def test_every_committed_alert_arrives_under_its_one_id(tmp_path, kills):
    rng, port, committed = random.Random(7), free_port(), {}
    settings = SETTINGS + publishing(port)
    with (
        mosquitto(tmp_path, port, "allow_anonymous true\nmax_queued_messages 0"),
        subscriber(port) as messages,
    ):
        for life in range(kills):
            with daemon(tmp_path, settings) as d:
                feeder = threading.Thread(target=feed, args=[d.process.stdin, life])
                feeder.start()
                if life % 4:  # The others die during their warm-up, or while sending what the last one left.
                    wait_for(lambda: d.log("alert"))
                time.sleep(rng.uniform(0, 0.3))
                d.process.kill()
                feeder.join()
            with Store(d.state) as store:
                alerts = [json.loads(message) for _, _, message in store.alerts("history")]
            assert {alert["id"] for alert in alerts} >= committed.keys()
            committed = {alert["id"]: alert for alert in alerts}
        with daemon(tmp_path, settings):
            wait_for(lambda: committed.keys() <= set(ids_in(messages)))

    # The last daemon may have added no_data alerts.
    received = [
        alert for alert in alerts_in(messages) if alert["kind"] != "no_data" or alert["id"] in committed
    ]
    assert all(alert == committed[alert["id"]] for alert in received)
    first_arrivals = list({alert["id"]: alert for alert in received}.values())
    assert sorted(first_arrivals, key=stream_of) == sorted(committed.values(), key=stream_of)

    new = [
        (alert["stream"], alert["category"]) for alert in first_arrivals if alert["kind"] == "new_category"
    ]
    with Store(d.state) as store:
        known = {(name, state.category) for name in store.names() for state in store.load(name).states()}
    assert len(new) == len(set(new)) > 0
    assert set(new) <= known
    print(f"{kills} kills, {len(committed)} alerts, {len(received) - len(committed)} redelivered")


def stream_of(alert):
    return alert["stream"]


def test_a_crowd_of_new_streams_is_saved_in_turn_without_further_samples(tmp_path):
    count = 2 * BURST
    with daemon(tmp_path, FLEET.replace("100", "5")) as d:
        d.send(*(sample | {"device": number} for sample in usual(5) for number in range(count)))

        def saved_warm():
            with Store(d.state, frozen=True) as store:
                return sum(not store.load(name, warmup=5).status().warming_up for name in store.names())

        wait_for(lambda: saved_warm() == count or time.sleep(0.5))

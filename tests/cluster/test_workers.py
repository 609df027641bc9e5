"""Real workers on real servers. After every fault, each stream must have learned each sample once."""

import asyncio
import json
import signal
import time
from contextlib import ExitStack

import pytest

from tests.cluster.fleet import (
    PATIENCE,
    SENSORS,
    Cable,
    Fleet,
    alerted,
    assert_one_id_each,
    status,
    three_servers,
)
from tests.daemons import WARMUP, alerts_in, retained, subscriber
from tests.jetstream import send
from tests.servers import wait_for, webhook
from vigild.collectors.nats.connection import connected
from vigild.config.nats import ServerSettings
from vigild.daemon.cluster.partition import CHECKPOINT_MESSAGES

pytestmark = pytest.mark.timeout(400)
FAULT = 500.0


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def messages(broker):
    with subscriber(broker) as messages:
        yield messages


def situations(messages, kind):
    reports = [json.loads(each.payload) for each in list(messages) if each.topic.endswith("/situations")]
    return {report["situation"] for report in reports if report["kind"] == kind}


def labels(worker):
    return [(each["stream"], each["name"]) for each in worker.json("label")]


def label(worker, alert, name):
    return worker.json("label", name, "--stream", alert["stream"], "--incident", alert["incident"])


def test_two_workers_share_the_streams_and_one_takes_over_when_the_other_stops(
    tmp_path, stack, nats, broker, messages
):
    fleet = Fleet(tmp_path, stack, [nats], broker)
    first, second = fleet.join(), fleet.join()
    fleet.send(3 * WARMUP)
    facts = fleet.settle(first, 2)
    leaving = fleet.coordinator(facts)
    staying = second if leaving is first else first
    sensor = (fleet.sensors_of(facts, leaving) or SENSORS)[0]

    since = len(messages)
    fleet.send(30, shift=FAULT)
    alerts = alerted(messages, SENSORS, since)
    assert len({alert["situation"] for alert in alerts.values()}) == 1
    label(staying, alerts[sensor], "flood")
    assert leaving.json("silence", "sensors/spare*", "1h")["streams"] == 0
    before = {each["name"]: each["categories"] for each in fleet.settle(first, 2)["streams"]}

    assert leaving.stop() == 0
    facts = fleet.settle(staying, 1)
    assert {each["name"]: each["categories"] for each in facts["streams"]} == before
    assert labels(staying) == [(f"sensors/{sensor}", "flood")]
    assert [each["pattern"] for each in facts["silences"]] == ["sensors/spare*"]
    assert alerts[sensor]["situation"] in [each["situation"] for each in staying.json("situations", "--all")]
    wait_for(lambda: retained(broker).get("vigild/test/status") == b"online")
    assert_one_id_each(messages)


@pytest.mark.long
def test_commands_reach_the_owner_and_outlive_every_worker(tmp_path, stack, nats, broker):
    fleet = Fleet(tmp_path, stack, [nats], broker)
    first, second = fleet.join(), fleet.join()
    fleet.send(3 * WARMUP)
    facts = fleet.settle(first, 2)
    asked, owner = sorted(fleet.workers, key=lambda worker: len(fleet.sensors_of(facts, worker)))
    retired, relearned, *_ = (f"sensors/{sensor}" for sensor in fleet.sensors_of(facts, owner))
    assert "worker " in asked.cli("status").stdout
    assert {each["stream"] for each in asked.json("states")} == {f"sensors/{each}" for each in SENSORS}
    assert "no stream" in asked.cli("retire", "sensors/none").stderr
    assert "99999" in asked.cli("label", "x", "--stream", retired, "--category", 99999).stderr
    assert "JetStream" in asked.cli("backup", tmp_path / "copy").stderr
    asked.json("retire", retired)
    asked.json("relearn", relearned)
    assert asked.json("silence", "sensors/*", "1h")["streams"] == len(SENSORS) - 1
    first.process.kill()
    second.process.kill()

    third = fleet.join()
    third.json("relearn", relearned, "--undo")
    del fleet.sent[retired.removeprefix("sensors/")]
    assert all(each["silenced_until"] for each in fleet.settle(third, 1)["streams"])
    third.json("silence", "sensors/*", "off")
    third.reload(third.settings + "sensitivity = 2\n")
    assert not any(each["silenced_until"] for each in fleet.settle(third, 1)["streams"])


@pytest.mark.long
def test_a_worker_that_is_cut_off_says_so_and_joins_again(tmp_path, stack, nats, broker, messages):
    cable, fleet = stack.enter_context(Cable(nats).laid()), Fleet(tmp_path, stack, [nats], broker)
    far, near = fleet.join(cable.port), fleet.join()
    fleet.send(3 * WARMUP)
    fleet.settle(near, 2)
    cable.whole.clear()
    since = len(messages)
    fleet.send(30, shift=FAULT)
    alerted(messages, SENSORS, since)
    fleet.settle(near, 1)
    assert far.get("/healthz").status_code == 503
    assert not status(far)["streams"]
    cable.whole.set()
    fleet.settle(near, 2)
    assert_one_id_each(messages)
    assert "no_data" not in {alert["kind"] for alert in alerts_in(messages)}


@pytest.mark.long
@pytest.mark.parametrize("fault", ["worker killed", "worker frozen", "server killed", "network split"])
def test_three_workers_on_three_servers_lose_nothing(tmp_path, stack, broker, messages, fault):
    ports, servers, cables = three_servers(tmp_path, stack)
    hook, pages = stack.enter_context(webhook())
    notify = f'[notify.ops]\nurl = "json://127.0.0.1:{hook}/"\nseverity = "info"'
    fleet = Fleet(tmp_path, stack, ports, broker, notify)
    for index in range(3):
        fleet.join(*ports[index:], *ports[:index])
    fleet.settle(fleet.workers[0], 3)
    fleet.send(3 * WARMUP)
    facts = fleet.settle(fleet.workers[0], 3)
    index = fleet.workers.index(victim := fleet.coordinator(facts))
    other, port = fleet.workers[index - 1], ports[index - 1]
    sensor = (fleet.sensors_of(facts, victim) or SENSORS)[0]
    since = len(messages)
    fleet.send(30, [sensor], shift=FAULT)
    label(other, alerted(messages, [sensor], since)[sensor], "flood")
    fleet.send(300, [sensor])
    fleet.send(330, rest := [each for each in SENSORS if each != sensor])
    states = {(each["stream"], each["category"]) for each in fleet.settle(other, 3) and other.json("states")}

    since = len(messages)
    fleet.send(30, shift=-FAULT)  # The fault strikes while these are under way.
    began = time.monotonic()
    match fault:
        case "worker killed":
            victim.process.kill()
        case "worker frozen":
            victim.process.send_signal(signal.SIGSTOP)
        case "server killed":
            servers[index].kill()
        case "network split":
            for cable in cables[index]:
                cable.whole.clear()
    fleet.settle(other, 3 if fault == "server killed" else 2)
    print(f"{fault}: watched again after {time.monotonic() - began:.1f} s")
    alerts = alerted(messages, SENSORS, since)
    one = {alerts[each]["situation"] for each in rest}
    assert len(one) == 1
    fleet.send(300, port=port)
    wait_for(lambda: one <= situations(messages, "resolved"), PATIENCE)

    told = len(victim.log("alert"))
    if fault == "worker frozen":
        victim.process.send_signal(signal.SIGCONT)
    for cable in cables[index]:
        cable.whole.set()
    fleet.settle(other, 2 if fault == "worker killed" else 3)
    assert fault != "worker frozen" or len(victim.log("alert")) == told
    assert labels(other) == [(f"sensors/{sensor}", "flood")]
    assert states <= {(each["stream"], each["category"]) for each in other.json("states")}
    assert_one_id_each(messages)
    wait_for(lambda: pages)


@pytest.mark.long
def test_a_successor_needs_only_the_checkpoint_and_what_came_after_it(tmp_path, stack, nats, broker):
    fleet = Fleet(tmp_path, stack, [nats], broker)
    first = fleet.join()
    fleet.send(CHECKPOINT_MESSAGES + 1, SENSORS[:1])
    fleet.settle(first, 1)
    wait_for(lambda: first.log("checkpoint"))
    first.process.kill()
    asyncio.run(discard_input(nats))
    fleet.send(50, SENSORS[:1])
    fleet.settle(second := fleet.join(), 1)
    assert not second.log("input dropped")


async def discard_input(port):
    async with connected(ServerSettings(url=f"nats://127.0.0.1:{port}")) as client:
        jetstream = client.jetstream()
        await jetstream.purge_stream(await jetstream.find_stream_name_by_subject("sensors.*"))


@pytest.mark.long
def test_silence_is_an_outage_only_when_no_worker_hears_the_table(tmp_path, stack, nats, broker, messages):
    fleet = Fleet(tmp_path, stack, [nats], broker)
    first, _ = fleet.join(), fleet.join()
    fleet.settle(first, 2)

    def tick(sensors):
        for sensor in sensors:
            fleet.sent[sensor] += 1
        send(
            nats, *[(f"sensors.{each}", {"a": fleet.random.uniform(9, 11)}) for each in sensors], stored=True
        )
        time.sleep(0.05)

    def silent(sensors):
        alerts = {each["stream"]: each for each in alerts_in(messages) if each["kind"] == "no_data"}
        found = [alerts.get(f"sensors/{sensor}") for sensor in sensors]
        return all(found) and found

    for _ in range(2 * WARMUP):
        tick(SENSORS)
    facts = fleet.settle(first, 2)
    few, many = sorted((fleet.sensors_of(facts, worker) for worker in fleet.workers), key=len)
    for _ in range(WARMUP):
        tick(SENSORS)
    messages.clear()
    alerts = wait_for(lambda: tick(many) or silent(few), PATIENCE)
    assert all(alert["severity"] == "warning" for alert in alerts)
    assert all(alert["severity"] == "critical" for alert in wait_for(lambda: silent(many), PATIENCE))


@pytest.mark.long
def test_a_subject_that_the_server_does_not_map_is_watched_by_one_worker(tmp_path, stack, nats, broker):
    fleet = Fleet(tmp_path, stack, [nats], broker)
    fleet.settings = fleet.settings.replace("sensors.*", "plant.>")
    worker = fleet.join()
    send(nats, ("plant.hall.pump", {"a": 1}), stored=True)
    streams = wait_for(lambda: status(worker)["streams"], PATIENCE)
    assert [stream["name"] for stream in streams] == ["sensors/plant/hall/pump"]


@pytest.mark.long
def test_partitions_that_nobody_would_read_are_reported(tmp_path, stack, nats, broker):
    fleet = Fleet(tmp_path, stack, [nats], broker)
    fleet.settings = "partitions = 4\n" + fleet.settings
    worker = fleet.join()
    send(nats, ("part.9.sensors.pump", {"a": 1}), stored=True)
    assert "raise cluster.partitions" in wait_for(lambda: worker.log("input dropped"), PATIENCE)[0]["detail"]

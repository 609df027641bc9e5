"""A full and a read-only disk, on a small file system in a mount namespace of the test's own."""

import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

from tests.daemons import PIPED, VIGILD, alerts_in, daemon, ids_in, publishing, subscriber
from tests.servers import running, wait_for

ROUNDS = [1, pytest.param(10, marks=[pytest.mark.long, pytest.mark.timeout(600)])]


class Disk:
    def __init__(self, process, folder):
        self.enter = ["nsenter", "--target", process.pid, "--user", "--mount", "--preserve-credentials"]
        self._folder = folder
        self._filler = Path(f"/proc/{process.pid}/root{folder}/filler")

    @contextmanager
    def full(self):
        """Like a runaway log, take whatever space becomes free."""
        done = threading.Event()

        def fill():
            with suppress(OSError), self._filler.open("ab") as file:
                file.write(bytes(9 << 20))

        def keep_full():
            while not done.wait(0.02):
                fill()

        fill()
        (thread := threading.Thread(target=keep_full)).start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            self._filler.unlink()

    def remount(self, mode):
        subprocess.run(
            [*map(str, self.enter), "mount", "-o", f"remount,bind,{mode}", self._folder], check=True
        )


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "state").mkdir()
    script = f"mount -t tmpfs -o size=8m tmpfs {folder} && echo mounted && exec sleep 600"
    with running("unshare", "-rm", "sh", "-c", script, stdout=subprocess.PIPE) as process:
        if not process.stdout.readline():
            pytest.skip("this machine allows no user namespaces")
        yield Disk(process, folder)


def alert_in_memory(d, messages, size):
    d.upset(size)
    assert d.metric("vigild_save_failures_total")
    assert d.metric("vigild_new_categories_total")
    raised = d.raised()
    wait_for(lambda: set(raised) <= set(ids_in(messages)))
    assert d.log("saving failed; detection goes on in memory")


def assert_no_id_is_reused(messages):
    alerts = {alert["id"]: alert for alert in alerts_in(messages)}.values()
    categories = [alert["category"] for alert in alerts if alert["kind"] == "new_category"]
    assert len(categories) == len(set(categories)) > 1


@pytest.mark.parametrize("rounds", ROUNDS)
def test_a_full_disk_stops_only_saving_which_resumes_by_itself(tmp_path, broker, disk, rounds):
    settings = PIPED + publishing(broker)
    with subscriber(broker) as messages:
        with daemon(tmp_path, settings, wrapper=disk.enter) as d:
            d.warm_up()
            for size in range(1, rounds + 1):
                with disk.full():
                    alert_in_memory(d, messages, size)
                    time.sleep(rounds - 1)
                wait_for(lambda: d.metric("vigild_state_writable"))
            categories = d.metric("vigild_categories")
        with daemon(tmp_path, settings, wrapper=disk.enter) as d:
            assert d.metric("vigild_categories") == categories


@pytest.mark.parametrize("rounds", ROUNDS)
def test_crashes_on_a_full_disk_reuse_no_id(tmp_path, broker, disk, rounds):
    settings = PIPED + publishing(broker)
    with subscriber(broker) as messages:
        with ExitStack() as outage:
            with daemon(tmp_path, settings, wrapper=disk.enter) as d:
                d.warm_up()
                outage.enter_context(disk.full())
                alert_in_memory(d, messages, 1)
            for _ in range(rounds):
                with daemon(tmp_path, settings, wrapper=disk.enter) as d:
                    alert_in_memory(d, messages, 2)
        with daemon(tmp_path, settings, wrapper=disk.enter) as d:
            d.upset(3)
            raised = d.raised()
            wait_for(lambda: raised[0] in ids_in(messages))
    assert_no_id_is_reused(messages)


@pytest.mark.parametrize("rounds", ROUNDS)
def test_a_read_only_folder_stops_only_saving_and_crashes_reuse_no_id(tmp_path, broker, disk, rounds):
    settings = PIPED + publishing(broker)
    with daemon(tmp_path, settings, wrapper=disk.enter) as d:
        d.warm_up()
        assert d.stop() == 0
    disk.remount("ro")
    with subscriber(broker) as messages:
        for _ in range(rounds):
            with daemon(tmp_path, settings, wrapper=disk.enter) as d:
                alert_in_memory(d, messages, 1)
        with daemon(tmp_path, settings, wrapper=disk.enter) as d:
            alert_in_memory(d, messages, 2)
            assert d.get("/healthz").json()["state"] is False
            disk.remount("rw")
            wait_for(lambda: d.metric("vigild_state_writable"))
            status = [*map(str, disk.enter), VIGILD, "status", "--config", d.config]
            assert b"running at" in subprocess.check_output(status)
            categories = d.metric("vigild_categories")
    with daemon(tmp_path, settings, wrapper=disk.enter) as d:
        assert d.metric("vigild_categories") == categories
    assert_no_id_is_reused(messages)

from lab.live import alerts_of
from tests.daemons import PIPED, daemon, usual
from tests.servers import wait_for


def test_the_lab_reads_a_running_daemon_s_alerts_as_a_detector_gives_them(tmp_path):
    with daemon(tmp_path, PIPED) as running:
        running.warm_up()
        running.upset()
        running.send(*usual(150, seed=1))
        wait_for(lambda: len(running.log("alert")) >= 2)
        first, *_, last = alerts_of(tmp_path / "state", "s")
    assert (first.kind, first.features[0].name, last.kind) == ("new_category", "a", "resolved")
    assert first.time <= last.ended <= last.time

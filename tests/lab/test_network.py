import socket
import subprocess
import sys
from functools import partial

import psutil
import pytest

from lab.faults import FAULTS
from lab.network import PATH, network, obstacle
from lab.recording import Recording
from tests.servers import wait_for

SYMPTOMS = {
    "socket_leak": ("tcp_established", 12),
    "bulk_transfer": ("net_tx_bytes", 1e6),
    "refused_connections": ("tcp_failed_connects", 10),
    "listen_overflow": ("tcp_listen_overflows", 1),
    "udp_closed_ports": ("udp_no_port", 20),
    "connection_storm": ("tcp_passive_opens", 50),
    "packet_loss": ("tcp_retransmits", 2),
    "link_down": ("links_down", 1),
}


@pytest.fixture(autouse=True)
def namespaces(monkeypatch):
    if reason := obstacle():
        pytest.skip(reason)
    monkeypatch.setenv("PATH", PATH)


def test_each_fault_shows_on_the_watched_host_and_the_lab_leaves_nothing(tmp_path):
    assert SYMPTOMS.keys() == FAULTS.keys()
    path = tmp_path / "recording.csv"
    before = socket.if_nameindex(), psutil.Process().children()

    def shows(feature, least):
        recording = Recording.read(path)
        return recording.rows[-1, recording.names.index(feature)] >= least

    with network(lifetime=110) as lab:
        routes = subprocess.check_output(lab.inside("ip", "route"), text=True)
        assert [route.split()[0] for route in routes.splitlines()] == ["192.0.2.0/24", "198.51.100.0/24"]
        lab.start_traffic()
        lab.start_recording(path)
        wait_for(lambda: path.exists() and path.read_text().count("\n") > 1)
        assert not shows("links_down", 1)
        # Faults overlap to save time, in an order in which none hides a later one.
        for faults in (["socket_leak"], list(SYMPTOMS)[1:-2], ["packet_loss"], ["link_down"]):
            for fault in faults:
                lab.start_fault(fault, 2, seconds=100)
            for fault in faults:
                wait_for(partial(shows, *SYMPTOMS[fault]))
    assert Recording.read(path).episodes()[-1].fault == "link_down"
    assert (socket.if_nameindex(), psutil.Process().children()) == before


def test_a_host_refuses_a_namespace_that_has_links(pytestconfig):
    script = 'ip link add type veth && exec "$0" -m lab.host watched 5'
    command = ["unshare", "--net", "sh", "-c", script, sys.executable]
    result = subprocess.run(command, input="", capture_output=True, text=True, cwd=pytestconfig.rootpath)
    assert result.returncode == 1
    assert "empty network namespace" in result.stderr

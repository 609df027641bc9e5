import re
import shutil
import socket
from contextlib import aclosing
from pathlib import Path

import psutil
import pytest

from vigild import Detector
from vigild.collectors.host import FEATURES, HostSettings, Sampler, source
from vigild.collectors.survey import Survey
from vigild.config.stream import Duration
from vigild.daemon.settings import detector_options, load_settings


class Kernel:
    """A /proc and a /sys that a test can change, with one network card and one disk."""

    def __init__(self, root):
        self.root = root
        shutil.copytree(Path(__file__).parent / "fixture", root, dirs_exist_ok=True)
        self.interfaces = {}
        self.interface("lo", 5000, state="unknown")
        self.interface("eth0", 1000, "device")
        self.disk("sda", 100, "device")
        self.sampler = Sampler(str(root))
        self.time = 0

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)

    def interface(self, name, packets, *entries, state="up"):
        self.interfaces[name] = " ".join(str(packets * k) for k in (100, 1, 2, 3, 0, 0, 0, 0, 400, 4, 5, 6))
        self.write(f"sys/class/net/{name}/operstate", state + "\n")
        for entry in entries:
            self.write(f"sys/class/net/{name}/{entry}", "")

    def remove(self, name):
        del self.interfaces[name]
        shutil.rmtree(self.root / "sys/class/net" / name)

    def disk(self, name, work, *entries):
        self.write(f"sys/block/{name}/stat", f"1 0 {work} 0 1 0 {2 * work} 0 0 {work} 0\n")
        for entry in entries:
            self.write(f"sys/block/{name}/{entry}", "")

    def double_counters(self):
        for path in (self.root / "proc").rglob("*"):
            if path.is_file():
                path.write_text(re.sub(r"(?<=[\s=])\d+\b", lambda n: str(2 * int(n[0])), path.read_text()))

    def sample(self, after=1):
        rows = "".join(f"{name:>6}:{line}\n" for name, line in self.interfaces.items())
        self.write("proc/net/dev", "Inter-| Receive | Transmit\n face |bytes|bytes\n" + rows)
        self.time += after
        return self.sampler.sample(self.time)


@pytest.fixture
def kernel(tmp_path):
    kernel = Kernel(tmp_path)
    yield kernel
    kernel.sampler.close()


def test_every_feature_comes_from_its_own_fields(kernel):
    assert kernel.sample() == {}
    kernel.double_counters()
    kernel.interface("eth0", 1010)
    kernel.disk("sda", 400)
    values = kernel.sample()
    assert tuple(values) == FEATURES
    assert 0 < values.pop("disk_used_percent") <= 100
    assert values == pytest.approx({
        "net_rx_bytes": 1000, "net_tx_bytes": 4000, "net_rx_packets": 10, "net_tx_packets": 40,
        "net_errors": 70, "net_drops": 90, "links_down": 0,
        "tcp_active_opens": 100, "tcp_passive_opens": 200, "tcp_failed_connects": 10, "tcp_resets_sent": 15,
        "tcp_connection_resets": 11, "tcp_retransmits": 13, "tcp_errors": 14, "tcp_listen_overflows": 40,
        "udp_rx_datagrams": 350, "udp_tx_datagrams": 460, "udp_no_port": 25, "udp_errors": 57,
        "icmp_rx_errors": 64, "icmp_tx_errors": 72,
        "sockets": 320, "tcp_sockets": 52, "tcp_established": 24, "tcp_time_wait": 70, "udp_sockets": 10,
        "cpu_percent": 30, "cpu_iowait_percent": 6, "cpu_steal_percent": 4,
        "memory_percent": 25, "swap_pages": 150, "oom_kills": 2,
        "pressure_cpu_percent": 25, "pressure_memory_percent": 1, "pressure_io_percent": 5,
        "disk_read_bytes": 300 * 512, "disk_write_bytes": 600 * 512, "disk_busy_percent": 30,
    })  # fmt: skip


def test_rates_are_per_second_however_late_the_sample(kernel):
    kernel.sample()
    kernel.interface("eth0", 1600)
    assert kernel.sample(after=60)["net_rx_packets"] == 10


def test_a_reset_counter_gives_no_spike_and_then_counts_again(kernel):
    kernel.sample()
    kernel.interface("eth0", 5)
    assert "net_rx_packets" not in kernel.sample()
    kernel.interface("eth0", 12)
    assert kernel.sample()["net_rx_packets"] == 7


@pytest.mark.parametrize("hardware", [True, False], ids=["on a machine", "inside a container"])
def test_containers_coming_and_going_change_nothing(kernel, hardware):
    if not hardware:
        (kernel.root / "sys/class/net/eth0/device").unlink()
    kernel.interface("docker0", 50, "bridge")
    kernel.interface("veth1", 50, "master")
    kernel.sample()
    calm = kernel.sample()
    kernel.interface("cali2", 9000)
    kernel.interface("veth1", 9000)
    seen = [kernel.sample()]
    for name in ("cali2", "veth1", "docker0"):
        kernel.interface(name, 9900, state="down")
    seen.append(kernel.sample())
    kernel.remove("cali2")
    kernel.remove("veth1")
    seen.append(kernel.sample())
    for values in seen:
        assert values == pytest.approx(calm, abs=0.5)


def test_a_new_card_adds_its_traffic_but_not_its_past(kernel):
    kernel.sample()
    kernel.interface("eth1", 70_000, "device")
    assert kernel.sample()["net_rx_packets"] == 0
    kernel.interface("eth0", 1003)
    kernel.interface("eth1", 70_004)
    assert kernel.sample()["net_rx_packets"] == 7


def test_a_link_counts_as_down_only_if_it_was_ever_used(kernel):
    kernel.interface("eth1", 0, "device", state="down")
    kernel.sample()
    assert kernel.sample()["links_down"] == 0
    kernel.interface("eth0", 0, state="down")
    assert kernel.sample()["links_down"] == 1
    kernel.interface("eth0", 0)
    assert kernel.sample()["links_down"] == 0


def test_disks_add_their_bytes_once_and_the_busiest_counts(kernel):
    kernel.disk("sdb", 0, "device")
    kernel.disk("dm-0", 0)
    kernel.sample()
    for name, work in (("sda", 300), ("sdb", 500), ("dm-0", 700)):
        kernel.disk(name, work)
    values = kernel.sample()
    assert (values["disk_read_bytes"], values["disk_busy_percent"]) == (700 * 512, 50)


def test_a_kernel_without_pressure_or_ipv6_gives_the_rest(kernel):
    shutil.rmtree(kernel.root / "proc/pressure")
    for name in ("snmp6", "sockstat6"):
        (kernel.root / "proc/net" / name).unlink()
    kernel.sample()
    kernel.double_counters()
    values = kernel.sample()
    assert values["udp_no_port"] == 20
    assert list(values) == [name for name in FEATURES if not name.startswith("pressure")]


async def test_this_host_shows_a_connection_and_leaves_no_file_open():
    files = psutil.Process().num_fds()
    settings = HostSettings(source="host", interval=Duration(0.05))
    async with aclosing(source.collect(settings, Survey("host"))) as samples:
        await anext(samples)
        with socket.create_server(("127.0.0.1", 0)) as server:
            socket.create_connection(server.getsockname()).close()
        sample = await anext(samples)
    assert sample.stream == "host"
    assert sample.values["tcp_active_opens"] > 0
    assert sample.values["memory_percent"] == pytest.approx(psutil.virtual_memory().percent, abs=5)
    assert psutil.Process().num_fds() <= files


@pytest.mark.parametrize(
    ("table", "step", "alerts"),
    [("", 0.0002, False), ("", 3, True), ('least_change = { "disk_*" = 0 }', 0.0002, True)],
)
def test_a_few_more_blocks_on_a_still_disk_are_no_news(tmp_path, table, step, alerts):
    (path := tmp_path / "vigild.toml").write_text(f'[streams.host]\nsource = "host"\n{table}')
    detector = Detector(**detector_options(load_settings(path))["host"])
    used = [41.5] * 900 + [41.5 + step] * 100
    assert bool(detector.observe_many(used, names=["disk_used_percent"]).alerts) == alerts

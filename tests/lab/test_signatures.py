from fnmatch import filter as matching

import pytest

from vigild.collectors.host import FEATURES
from vigild.config.signatures import load_signatures
from vigild.detection.diagnosis.matching import matcher
from vigild.detection.results import Deviation

LIBRARY = load_signatures()


def test_every_symptom_is_a_feature_of_the_host():
    entries = [entry for each in LIBRARY for entry in each.high + each.low + each.not_high + each.not_low]
    assert [glob for entry in entries for glob in entry.split("|") if not matching(FEATURES, glob)] == []


@pytest.mark.parametrize(
    ("name", "symptoms"),
    [
        ("link down", "links_down net_drops tcp_retransmits tcp_failed_connects sockets -net_rx_bytes"),
        ("packet loss", "tcp_retransmits tcp_established -net_rx_bytes"),
        ("interface errors", "net_errors net_drops tcp_retransmits"),
        ("interface drops", "net_drops"),
        ("traffic stopped", "-net_rx_packets -tcp_passive_opens -cpu_percent"),
        ("bulk transfer", "net_tx_bytes net_tx_packets tcp_retransmits cpu_percent disk_read_bytes"),
        ("connection storm", "tcp_passive_opens net_rx_bytes net_tx_packets sockets cpu_percent"),
        ("refused connections", "tcp_failed_connects tcp_active_opens tcp_resets_sent"),
        ("unreachable destination", "icmp_rx_errors tcp_failed_connects"),
        ("TCP to closed ports", "tcp_resets_sent net_rx_packets"),
        ("connections reset", "tcp_connection_resets tcp_resets_sent"),
        ("listen overflow", "tcp_listen_overflows tcp_passive_opens tcp_established tcp_retransmits"),
        ("socket leak", "sockets tcp_sockets tcp_established"),
        ("UDP to closed ports", "udp_no_port icmp_tx_errors net_rx_packets net_rx_bytes"),
        ("UDP buffer overflow", "udp_errors udp_rx_datagrams net_rx_bytes"),
        ("UDP flood", "udp_rx_datagrams net_rx_packets net_rx_bytes"),
        ("CPU saturation", "cpu_percent pressure_cpu_percent"),
        ("CPU steal", "cpu_steal_percent pressure_cpu_percent"),
        ("memory growth", "memory_percent"),
        ("memory pressure", "memory_percent pressure_memory_percent disk_read_bytes pressure_io_percent"),
        ("out of memory", "oom_kills pressure_memory_percent memory_percent cpu_percent"),
        ("disk saturation", "disk_busy_percent pressure_io_percent disk_write_bytes"),
        ("heavy disk traffic", "disk_read_bytes"),
        ("disk filling", "disk_used_percent disk_write_bytes disk_busy_percent"),
    ],
)
def test_a_condition_is_named_by_its_cause_and_not_by_its_side_effects(name, symptoms):
    deviations = [Deviation(word.lstrip("-"), -1 if word[0] == "-" else 1, 0, 2) for word in symptoms.split()]
    diagnosis = matcher(LIBRARY).match(deviations)
    assert (diagnosis.name, diagnosis.alternatives) == (name, ())

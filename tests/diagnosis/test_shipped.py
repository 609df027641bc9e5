"""The shipped signatures on SNMP ports and node_exporter, with features named by the real collectors."""

import pytest

from tests.collectors.support import NOW, survey, table
from vigild.collectors.host import FEATURES
from vigild.collectors.prometheus import parse_page
from vigild.collectors.shared.polling.series import Polls
from vigild.collectors.snmp import ports
from vigild.config.signatures import (
    Signature,
    format_signature,
    load_signatures,
    parse_signatures,
    shipped_synonyms,
)
from vigild.detection.diagnosis.matching import matcher
from vigild.detection.results import Deviation

LIBRARY = load_signatures()
USUAL, LOW, HIGH = 100, 1, 250


def named(before, after, library=LIBRARY):
    """The names that tie for the change between two samples."""
    changed = [
        Deviation(name, value, before[name], 3) for name, value in after.items() if value != before[name]
    ]
    assert changed
    found = matcher(library).match(changed)
    return [found.name, *found.alternatives] if found else []


def levels(symptoms):
    return {word.lstrip("-"): LOW if word[0] == "-" else HIGH for word in symptoms.split()}


def port_samples(symptoms):
    """A usual sample and one with the symptoms, from three polls of a port's table."""
    device, off, samples = ports.Ports(), levels(symptoms), []
    totals = dict.fromkeys(ports.COUNTERS, 1)
    for time, now in enumerate([{}, {}, off]):
        totals = {counter: total + now.get(counter, USUAL) for counter, total in totals.items()}
        cells = {ports.COUNTERS[counter][0]: total for counter, total in totals.items()}
        cells |= {
            ports.STATUS: 2 if "up" in now else 1,
            ports.SPEED: now.get("speed", USUAL),
            ports.CLEARED: 0,
        }
        columns = {oid: ports.Column({"7": cell}, time) for oid, cell in cells.items()}
        samples.append(device.features(columns, {"7": "Gi0/7"})["Gi0/7"])
    return samples[1:]


@pytest.mark.parametrize("prefix", ["", "Gi0/7."], ids=["per port", "per device"])
@pytest.mark.parametrize(
    ("name", "symptoms"),
    [
        ("link down", "-up"),
        ("link down", "-up -speed -rx_bytes -tx_bytes -rx_packets -tx_packets rx_errors tx_drops"),
        ("interface errors", "tx_errors"),
        ("interface errors", "rx_errors rx_drops -rx_bytes -rx_packets"),
        ("interface errors", "rx_errors rx_bytes"),
        ("interface drops", "rx_drops"),
        ("interface drops", "tx_drops -tx_bytes"),
        ("link saturation", "tx_bytes tx_packets tx_drops"),
        ("bulk transfer", "rx_bytes rx_packets"),
        ("traffic stopped", "-rx_bytes -rx_packets -tx_bytes -tx_packets"),
        ("traffic stopped", "-tx_bytes"),
    ],
)
def test_a_ports_condition_is_named(name, symptoms, prefix):
    samples = [{prefix + key: value for key, value in each.items()} for each in port_samples(symptoms)]
    assert named(*samples) == [name]


def test_a_port_that_comes_up_is_no_fault():
    assert named(*reversed(port_samples("-up"))) == []


def exporter_samples(symptoms, by=()):
    """As `port_samples`, from three pages. Series lack `node_`, and are typed as the exporter does."""
    polls = Polls(table("prometheus", url="http://127.0.0.1/metrics"), survey())
    off, samples = levels(symptoms), []
    for time in range(3):
        page = ""
        for series, level in off.items():
            metric, now = series.partition("{")[0], level if time == 2 else USUAL
            untyped = metric.startswith(("netstat", "vmstat"))
            kind = "untyped" if untyped else "counter" if metric.endswith("_total") else "gauge"
            counts = kind != "gauge" and not metric.endswith("CurrEstab")
            page += f"# TYPE node_{metric} {kind}\nnode_{series} {now + counts * USUAL * time}\n"
        samples += [dict(sample.values) for sample in polls.samples(parse_page(page, "s", by), NOW + time)]
    return samples[-2:]


def cpu(mode):
    return f'cpu_seconds_total{{cpu="1",mode="{mode}"}}'


ETH, SDA = '{device="eth0"}', '{device="sda"}'
ON_A_LINK = [
    ("link down", f"-network_up{ETH} -network_receive_bytes_total{ETH}"),
    ("link down", f"-network_carrier{ETH}"),
    ("link down", f"network_carrier_down_changes_total{ETH}"),
    ("interface errors", f"network_receive_errs_total{ETH} network_receive_drop_total{ETH}"),
    ("interface drops", f"network_transmit_drop_total{ETH}"),
    ("link saturation", f"network_transmit_bytes_total{ETH} network_transmit_drop_total{ETH}"),
    ("bulk transfer", f"network_receive_bytes_total{ETH}"),
    ("traffic stopped", f"-network_receive_packets_total{ETH}"),
]
ON_A_HOST = [
    ("packet loss", "netstat_Tcp_RetransSegs"),
    ("connection storm", f"netstat_Tcp_PassiveOpens {cpu('system')}"),
    ("refused connections", "netstat_Tcp_AttemptFails netstat_Tcp_ActiveOpens"),
    ("unreachable destination", "netstat_Icmp_InDestUnreachs"),
    ("TCP to closed ports", "netstat_Tcp_OutRsts"),
    ("connections reset", "netstat_Tcp_EstabResets netstat_Tcp_OutRsts"),
    ("listen overflow", "netstat_TcpExt_ListenOverflows netstat_Tcp_CurrEstab"),
    ("socket leak", "sockstat_TCP_inuse sockstat_sockets_used"),
    ("socket leak", "netstat_Tcp_CurrEstab"),
    ("UDP to closed ports", "netstat_Udp6_NoPorts"),
    ("UDP buffer overflow", "netstat_Udp_RcvbufErrors netstat_Udp_InDatagrams"),
    ("UDP flood", "netstat_Udp_InDatagrams"),
    ("CPU saturation", cpu("user")),
    ("CPU saturation", f"-{cpu('idle')}"),
    ("CPU saturation", "load1"),
    ("CPU steal", f"{cpu('steal')} -{cpu('idle')}"),
    ("memory growth", "-memory_MemAvailable_bytes"),
    ("memory pressure", "-memory_MemAvailable_bytes vmstat_pswpout"),
    ("memory pressure", "pressure_memory_waiting_seconds_total"),
    ("out of memory", "vmstat_oom_kill -memory_MemAvailable_bytes"),
    ("disk saturation", f"disk_io_time_seconds_total{SDA} {cpu('iowait')} -{cpu('idle')} load1"),
    ("heavy disk traffic", f"disk_written_bytes_total{SDA}"),
    ("disk filling", '-filesystem_avail_bytes{device="/dev/sda1",fstype="ext4",mountpoint="/"}'),
]


@pytest.mark.parametrize(("name", "symptoms"), ON_A_LINK + ON_A_HOST)
def test_a_condition_is_named_in_node_exporters_series(name, symptoms):
    assert named(*exporter_samples(symptoms)) == [name]


@pytest.mark.parametrize(("name", "symptoms"), ON_A_LINK)
def test_a_links_condition_is_named_with_a_stream_for_each_device(name, symptoms):
    assert named(*exporter_samples(symptoms, by=("device",))) == [name]


@pytest.mark.parametrize("symptoms", ["memory_MemAvailable_bytes", cpu("idle"), f"network_up{ETH}"])
def test_more_of_a_good_thing_is_no_fault(symptoms):
    assert named(*exporter_samples(symptoms)) == []


def test_no_shipped_signature_is_for_the_host_source_alone():
    assert {name for name, _ in ON_A_LINK + ON_A_HOST} == {signature.name for signature in LIBRARY}


def test_every_synonym_is_of_a_feature_of_the_host():
    assert {*shipped_synonyms().same, *shipped_synonyms().opposite} <= set(FEATURES)


@pytest.mark.parametrize(("kind", "names"), [("fault", ["backup"]), ("normal", [])])
def test_a_hosts_signature_can_name_a_ports_fault_but_not_silence_it(kind, names):
    library = (Signature("backup", kind, high=("net_tx_bytes",), only=True),)
    assert named(*port_samples("tx_bytes"), library) == names


def test_a_signature_covers_no_more_than_its_size():
    backup = Signature("backup", "normal", high=("net_tx_bytes",), up_to=5)
    match = matcher(LIBRARY + parse_signatures(format_signature(backup))).match
    found = [match([Deviation("net_tx_bytes", 9, 1, score)]).name for score in (2, 5, 5.1, 2)]
    assert found == ["backup", "backup", "bulk transfer", "backup"]


@pytest.mark.parametrize("size", ["0", "-1", "nan", '"big"'])
def test_a_size_must_be_above_0(size):
    with pytest.raises(ValueError, match="up_to"):
        parse_signatures(f'[[signature]]\nname = "x"\nhigh = ["a"]\nup_to = {size}')

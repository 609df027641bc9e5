import csv
import json

import pytest

from tests.daemons import usual, vigild

FAULTS = {"-a": 500, "b": 502, "c": 900}  # Each host's first faulty minute.


def rows(host):
    for minute, sample in enumerate(usual(1200)):
        faulty = 0 <= minute - FAULTS[host] < 30
        yield minute, f"{1_800_000_000 + 60 * minute},{sample['a'] + 500 * faulty},{sample['b']}"


@pytest.mark.parametrize("layout", ["by time", "by host", "a file each"])
def test_situations_do_not_depend_on_the_order_of_the_input(tmp_path, layout):
    if layout == "a file each":
        inputs = [tmp_path / host for host in FAULTS]
        for path in inputs:
            path.write_text("time,a,b\n" + "".join(f"{line}\n" for _, line in rows(path.name)))
    else:
        lines = [(minute, f"{line},{host}\n") for host in FAULTS for minute, line in rows(host)]
        text = "".join(line for _, line in (sorted(lines) if layout == "by time" else lines))
        (tmp_path / "all.csv").write_text("time,a,b,host\n" + text)
        inputs = [tmp_path / "all.csv", "--stream-column", "host"]
    output, alerts = tmp_path / "out.csv", tmp_path / "alerts.jsonl"
    result = vigild("replay", *inputs, "--warmup", 300, "--output", output, "--alerts", alerts)
    assert "3 make 2 situations" in " ".join(result.stdout.split()), result.stderr

    verdicts = list(csv.DictReader(output.read_text().splitlines()))
    assert len(verdicts) == 3600
    assert all(bool(row["situation"]) == (row["incident"] not in ("", "0")) for row in verdicts)
    shown = {(row["stream"], row["situation"]) for row in verdicts if row["situation"]}
    assert shown == {("'-a", "1"), ("b", "1"), ("c", "2")}
    whole = {(each["stream"], each["situation"]) for each in map(json.loads, alerts.read_text().splitlines())}
    assert whole - {(host, None) for host in FAULTS} == {("-a", 1), ("b", 1), ("c", 2)}

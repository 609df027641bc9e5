import subprocess
import sys
from pathlib import Path

UNIT = Path("systemd/vigild.service")


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


def verify(folder, text):
    # systemd insists that the program exists.
    unit = folder / UNIT.name
    unit.write_text(text.replace("/usr/local/bin/vigild", str(Path(sys.executable).with_name("vigild"))))
    return analyze("verify", "--recursive-errors=no", unit)


def test_systemd_understands_every_line(tmp_path):
    result = verify(tmp_path, UNIT.read_text())
    assert result.returncode == 0, result.stderr


def test_a_misspelt_key_would_be_noticed(tmp_path):
    assert verify(tmp_path, UNIT.read_text().replace("WatchdogSec", "WatchDogSec")).returncode != 0


def test_exposure_is_at_most_two():
    result = analyze("security", "--offline=true", "--threshold=20", UNIT.resolve())
    assert result.returncode == 0, result.stdout + result.stderr

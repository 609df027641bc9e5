"""Install and operate the service under a real systemd, in a virtual machine with no network.

Needs root, x86-64, debootstrap, qemu-system-x86, and a Python that can be copied to the guest, such as uv's.
The steps are in guest.sh.
"""

import subprocess
import sys

import pytest

pytestmark = [pytest.mark.long, pytest.mark.timeout(3600)]

PACKAGES = "systemd,systemd-sysv,udev,dbus,python3,python3-venv,sudo,procps,curl,linux-image-cloud-amd64"
GUEST_UNIT = """
[Unit]
After=basic.target
SuccessAction=poweroff
FailureAction=poweroff
[Service]
ExecStart=/bin/bash /srv/clone/tests/ops/guest.sh
StandardOutput=tty
TTYPath=/dev/ttyS0
"""


def shell(script, *arguments):
    subprocess.run(["bash", "-euc", script, "bash", *arguments], check=True)


@pytest.fixture
def debian(cache):
    """A minimal Debian with no compiler, kept between runs."""
    root = cache.mkdir("debian") / "root"
    if not (root / "vmlinuz").exists():
        shell('debootstrap --variant=minbase --include="$1" bookworm "$2"', PACKAGES, root)
    return root


def prepare(root, wheel):
    """Add a clone, the wheel, and local stand-ins for the Python and Debian package indexes."""
    shell(
        """
        source scripts/setup.sh
        need_uv
        git clone --quiet . "$1/srv/clone"
        cp "$2" "$1/srv"
        version=$(<.python-version)
        mkdir "$1/opt/python"
        cp -a "$3/." "$1/opt/python/$version"
        ln -s "/opt/python/$version/bin/python$version" "$1/usr/local/bin"
        uv export --quiet --frozen --no-default-groups --no-emit-project --no-hashes -o "$1/srv/locked.txt"
        uv tool run --python .venv pip download --quiet --dest "$1/srv/wheels" -r "$1/srv/locked.txt" uv
        chroot "$1" sh -c 'apt-get update -qq && apt-get install -qq -d --no-install-recommends mosquitto'
        """,
        root,
        wheel,
        sys.base_prefix,
    )
    (root / "etc/pip.conf").write_text("[global]\nno-index = true\nfind-links = /srv/wheels\n")
    (root / "etc/hostname").write_text("localhost\n")
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    (root / "etc/uv").mkdir()
    (root / "etc/uv/uv.toml").write_text('no-index = true\nfind-links = ["/srv/wheels"]\n')
    (root / "etc/apt/apt.conf.d/offline").write_text('Acquire::Retries "0";\n')
    (root / "etc/systemd/system/guest.service").write_text(GUEST_UNIT)


def boot(root, disk):
    kernel_options = "root=/dev/vda rw quiet console=ttyS0 systemd.wants=guest.service"
    machine = "qemu-system-x86_64 -accel tcg -cpu max -m 2G -nic none -nographic -no-reboot"
    with (log := disk.with_suffix(".log")).open("w") as console:
        subprocess.run(
            [
                *machine.split(),
                *("-kernel", root / "vmlinuz", "-initrd", root / "initrd.img"),
                *("-append", f"{kernel_options} systemd.mask=serial-getty@ttyS0.service"),
                *("-drive", f"file={disk},format=raw,if=virtio,cache=unsafe"),
            ],
            stdin=subprocess.DEVNULL,
            stdout=console,
            check=True,
        )
    return log.read_text(errors="replace")


def test_a_clone_becomes_a_service_that_survives_hangs_upgrades_and_reboots(debian, wheel, tmp_path):
    root, disk = tmp_path / "root", tmp_path / "disk.img"
    shell('cp -a "$1" "$2"', debian, root)
    prepare(root, wheel)
    shell('mke2fs -q -t ext4 -d "$1" "$2" 4G && rm -r "$1"', root, disk)

    assert "FIRST BOOT PASSED" in (console := boot(debian, disk)), console
    assert "SECOND BOOT PASSED" in (console := boot(debian, disk)), console
    disk.unlink()

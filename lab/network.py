"""Three hosts on two links, with no route out. The namespaces have no names, so labs never collide."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lab.faults import MAX_INTENSITY
from lab.traffic import BACKEND, CLIENT, WATCHED, WATCHED_INSIDE
from vigild.errors import UserError

PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
TOOLS = ("unshare", "nsenter", "setpriv", "ip", "nft")
UNSHARE = ["unshare", "--net", "--mount"]
LINKS = [("eth0", WATCHED, "client", CLIENT), ("eth1", WATCHED_INSIDE, "backend", BACKEND)]


def obstacle() -> str | None:
    """Why the lab cannot run here, if it cannot."""
    if missing := [tool for tool in TOOLS if not shutil.which(tool, path=PATH)]:
        return f"the lab needs {', '.join(missing)}: install util-linux, iproute2 and nftables"
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode:
        return "the lab needs root, to make network namespaces"
    return None


class Network:
    def __init__(self, hosts: dict[str, subprocess.Popen[str]]) -> None:
        self._hosts = hosts

    def inside(self, *command: str | Path) -> list[str]:
        """The command line that runs a program on the watched host."""
        return ["nsenter", f"--target={self._hosts['watched'].pid}", "--net", "--mount", *map(str, command)]

    def start_traffic(self) -> None:
        for host in self._hosts:
            self._order(host, "start_traffic")

    def start_fault(self, name: str, intensity: float, seconds: float) -> None:
        for host in self._hosts:
            self._order(host, "start_fault", name, min(intensity, MAX_INTENSITY), seconds)

    def start_recording(self, path: Path) -> None:
        self._order("watched", "start_recording", str(path.resolve()))

    def wire(self) -> None:
        # A host that has answered is in its own namespace, so no link can land on this machine.
        for host in self._hosts:
            self._run(host, "mount -t sysfs sysfs /sys")
            self._run(host, "ip link set lo up")
        for link, address, peer, peer_address in LINKS:
            far_end = f"name eth0 netns {self._hosts[peer].pid}"
            self._run("watched", f"ip link add name {link} type veth peer {far_end}")
            for host, name, own in (("watched", link, address), (peer, "eth0", peer_address)):
                self._run(host, f"ip address add {own}/24 dev {name}")
                self._run(host, f"ip link set {name} up")

    def _run(self, host: str, command: str) -> None:
        self._order(host, "run", *command.split())

    def _order(self, host: str, *words: object) -> None:
        process = self._hosts[host]
        assert process.stdout
        print(json.dumps(words), file=process.stdin, flush=True)
        if not process.stdout.readline():
            raise UserError(f"the lab's {host} host stopped at {words}")


@contextmanager
def network(lifetime: float) -> Iterator[Network]:
    """A wired, silent network. It ends with the block, with this process, or after `lifetime` seconds."""
    if reason := obstacle():
        raise UserError(reason)
    with ExitStack() as stack:
        hosts = {
            name: stack.enter_context(
                subprocess.Popen(
                    [*UNSHARE, sys.executable, "-m", "lab.host", name, str(round(lifetime))],
                    cwd=Path(__file__).parents[1],
                    env={**os.environ, "PATH": PATH},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    start_new_session=True,
                )
            )
            for name in ("watched", "client", "backend")
        }
        lab = Network(hosts)
        lab.wire()
        yield lab

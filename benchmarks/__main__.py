"""Run every benchmark, or those named, and print the hardware and their tables as Markdown."""

import argparse
import os
import pkgutil
import platform
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import psutil

FOLDER = Path(__file__).parent


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, load {os.getloadavg()[0]:.1f}. "
        f"Python {platform.python_version()}, numpy {version('numpy')}, vigild {version('vigild')}."
    )


def main() -> None:
    known = [module.name for module in pkgutil.iter_modules([str(FOLDER)]) if module.name[0] != "_"]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}: choose from {', '.join(known)}")

    print(hardware())
    failed = []
    for name in names:
        print(f"\n## {name}\n", flush=True)
        # A process each, so that none inherits another's memory, and numpy on one thread like the peers.
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        if subprocess.call(command, cwd=FOLDER.parent, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"}):
            failed.append(name)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()

"""Installed away from the checkout, vigild runs compiled and brings its data files."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import free_port, running

COMPILED = [
    ".".join(path.with_suffix("").parts[1:])
    for path in Path("src").rglob("*.py")
    if path.with_suffix(".pxd").exists()
]
# Now, because the search for doctests loads from source whatever has not been imported by then.
MODULES = [importlib.import_module(name) for name in COMPILED]
PROBE = """
import importlib, importlib.util, sys
assert not importlib.util.find_spec("cython")
for name in sys.argv[1:]:
    assert importlib.import_module(name).__file__.endswith(".so"), name
"""


def test_the_checkout_runs_compiled():
    assert COMPILED
    assert [module for module in MODULES if not module.__file__.endswith(".so")] == []


def check_installation(requirement, folder):
    def run(*command):
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--quiet", requirement)
    run("venv/bin/python", "-c", PROBE, *COMPILED)

    (packages,) = folder.glob("venv/lib/python*/site-packages")
    tracked = subprocess.check_output(["git", "ls-files"], cwd="src", text=True).splitlines()
    assert [name for name in tracked if not (packages / name).exists()] == []

    port = free_port()
    (folder / "vigild.toml").write_text(f'state_dir = "{folder}/state"\nhttp.listen = "127.0.0.1:{port}"\n')
    with running(folder / "venv/bin/vigild", "run", "--config", "vigild.toml", port=port, cwd=folder):
        assert "host" in run("venv/bin/vigild", "status", "--config", "vigild.toml")


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_the_wheel_runs_compiled_without_cython(wheel, tmp_path):
    check_installation(wheel, tmp_path)


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_a_git_url_runs_compiled_without_cython(tmp_path):
    check_installation(f"git+{Path.cwd().as_uri()}", tmp_path)

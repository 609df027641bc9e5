"""Libraries whose loading is put off."""

import subprocess
import sys

import pytest

from vigild.cli.imports import DEFERRED


def run(program):
    start = "import sys, vigild.cli.imports; vigild.cli.imports.defer_imports()\n"
    return subprocess.check_output([sys.executable, "-c", start + program], text=True).split()


def test_a_deferred_module_runs_at_its_first_use_and_not_at_a_second_import():
    program = """
import ctypes
import ctypes
print("_ctypes" in sys.modules)
from ctypes import c_int
print("_ctypes" in sys.modules, c_int(7).value, hasattr(ctypes, "nothing"))
"""
    assert run(program) == ["False", "True", "7", "False"]


@pytest.mark.parametrize("name", sorted(DEFERRED))
def test_a_plug_in_gets_every_name_of_a_module_that_the_daemon_has_deferred(name):
    names = f"import {name}; from {name} import *; print(*vars(sys.modules['{name}']))"
    plain = subprocess.check_output([sys.executable, "-c", f"import sys; {names}"], text=True).split()
    assert set(run(f"import vigild.daemon.service, vigild.daemon.metrics; {names}")) >= set(plain)

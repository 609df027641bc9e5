import subprocess

import pytest

collect_ignore = ["home_assistant_core.py"]  # It runs in Home Assistant's own Python.


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """The manylinux wheel, which is built from the sdist."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run(["scripts/wheel", folder], check=True)
    (path,) = folder.glob("vigild-*manylinux*.whl")
    return path

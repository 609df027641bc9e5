import pytest

from tests.servers import free_port, mosquitto


@pytest.fixture
def broker(tmp_path):
    """The port of a Mosquitto."""
    with mosquitto(tmp_path, port := free_port()):
        yield port

import pytest
from hypothesis import settings

from tests.jetstream import nats_server
from tests.servers import free_port, mosquitto

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture
def broker(tmp_path):
    """The port of a Mosquitto."""
    with mosquitto(tmp_path, port := free_port()):
        yield port


@pytest.fixture
def nats(tmp_path):
    """The port of a NATS server."""
    with nats_server(tmp_path, port := free_port()):
        yield port

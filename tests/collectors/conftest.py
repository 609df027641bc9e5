import httpx
import pytest

from tests.collectors.support import Home, backfill, hours_ago, node_exporter, snmpd
from tests.servers import free_port, prometheus, wait_for


@pytest.fixture
def home():
    return Home()


@pytest.fixture(scope="session")
def agent(tmp_path_factory):
    settings = """
        rocommunity public 127.0.0.1
        createUser watcher SHA-256 correct-horse AES battery-staple
        rouser watcher priv
        createUser plain SHA correct-horse
        rouser plain auth
        createUser old MD5 correct-horse DES
        rouser old priv
        createUser strong SHA-512 correct-horse AES-256
        rouser strong priv
        createUser aes256 SHA correct-horse AES-256 correct-horse
        rouser aes256 priv
        createUser aes192c SHA correct-horse AES192C correct-horse
        rouser aes192c priv
        createUser aes256c SHA correct-horse AES256C correct-horse
        rouser aes256c priv
    """
    with snmpd(tmp_path_factory.mktemp("snmpd"), settings) as port:
        yield port


@pytest.fixture(scope="session")
def exporter(tmp_path_factory):
    with node_exporter(tmp_path_factory.mktemp("exporter"), port := free_port()):
        yield f"http://127.0.0.1:{port}/metrics"


@pytest.fixture(scope="session")
def past():
    return hours_ago(5)


@pytest.fixture(scope="session")
def server(tmp_path_factory, past):
    """A Prometheus in which `depth` has counted the minutes since `past`, on two instances."""
    folder, port = tmp_path_factory.mktemp("prometheus"), free_port()
    series = [f'depth{{job="q",instance="{host}",queue="mail"}}' for host in ("a:1", "b:1")]
    backfill(folder, [f"{name} {minute} {past + 60 * minute}" for name in series for minute in range(300)])
    url = f"http://127.0.0.1:{port}"
    with prometheus(folder, port, "{}"):
        wait_for(lambda: httpx.get(f"{url}/-/ready", trust_env=False).is_success)
        yield url

import httpx
import pytest

from tests.daemons import PIPED, daemon
from tests.web.browser import token_of
from vigild.config.settings import HttpSettings, Settings
from vigild.daemon.core import Daemon
from vigild.daemon.http import application
from vigild.daemon.store import Store
from vigild.daemon.web.changes import CHANGES

READS = ["/", "/api/streams", "/api/stream?name=s", "/api/fleet", "/api/evidence?name=s&incident=1"]
NAMING = {"stream": "s", "name": "jam", "kind": "fault", "incident": 1}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with daemon(tmp_path_factory.mktemp("guard"), PIPED) as running:
        running.warm_up()
        running.upset()
        yield running


def post(served, headers=(), token=None, **body):
    headers = {"Authorization": f"Bearer {token or token_of(served)}", **dict(headers)}
    headers = {name: value for name, value in headers.items() if value}
    return httpx.post(f"{served.url}/api/label", headers=headers, verify=False, trust_env=False, **body)


def labels(served):
    return [label["name"] for label in served.get("/api/stream?name=s").json()["labels"]]


def test_only_the_owner_can_read_the_token_and_it_is_never_given_out(served):
    assert (served.state / "token").stat().st_mode & 0o777 == 0o600
    said = "".join(served.lines) + "".join(served.get(path).text for path in [*READS, "/metrics"])
    assert token_of(served) not in said


def test_the_token_allows_a_change(served):
    assert post(served, {"Origin": served.url}, json=NAMING | {"name": "allowed"}).status_code == 200
    assert "allowed" in labels(served)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer"}, 401),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Authorization": "Bearer é".encode()}, 401),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "rebound.example", "Origin": "http://rebound.example"}, 403),
    ],
)
def test_other_users_sites_and_host_names_change_nothing(served, headers, status):
    assert post(served, headers, json=NAMING).status_code == status
    assert "jam" not in labels(served)


@pytest.mark.parametrize("change", CHANGES)
def test_every_change_needs_the_token(served, change):
    answer = httpx.post(f"{served.url}/api/{change}", json={"stream": "s"}, verify=False, trust_env=False)
    assert answer.status_code == 401


def test_reading_changes_nothing(served):
    assert {served.get(f"/api/{name}").status_code for name in [*CHANGES, "absent"]} == {404}


@pytest.mark.parametrize("incident", ["", "x", "-1", "9" * 30])
def test_evidence_needs_an_incident_s_number(served, incident):
    assert served.get(f"/api/evidence?name=s&incident={incident}").status_code == 400


def test_other_sites_get_no_leave_to_send_the_token_or_frame_the_page(served):
    asking = {"Origin": "http://other.example", "Access-Control-Request-Method": "POST"}
    answer = httpx.options(f"{served.url}/api/label", headers=asking, verify=False, trust_env=False)
    assert "access-control-allow-origin" not in answer.headers
    assert "frame-ancestors 'none'" in served.get("/").headers["content-security-policy"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "[broken"}, 403),
        ({"X-Forwarded-For": "192.0.2.1"}, 401),
    ],
)
def test_reading_is_open_to_loopback_alone(served, headers, status):
    assert [served.get(path, headers=headers).status_code for path in READS] == [status] * len(READS)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"content": b"{"}, 400, "truncated"),
        ({"json": NAMING | {"kind": "odd"}}, 400, "kind"),
        ({"json": NAMING | {"stream": "gone"}}, 400, "no stream"),
        ({"json": NAMING | {"incident": 999}}, 400, "999"),
        ({"json": NAMING | {"name": "x" * 20_000}}, 413, "bytes"),
        ({"content": [b"{}"]}, 413, "bytes"),
    ],
)
def test_a_bad_change_is_refused_with_its_cause(served, body, status, cause):
    answer = post(served, **body)
    assert (answer.status_code, cause in answer.text) == (status, True)


@pytest.fixture
def in_process(tmp_path):
    """Start the daemon's web application without binding the address that it is told of."""

    def start(listen):
        settings = Settings(state_dir=tmp_path, http=HttpSettings(listen=listen))
        transport = httpx.ASGITransport(application(Daemon(settings, store)))
        return httpx.AsyncClient(transport=transport, base_url="http://localhost")

    with Store(tmp_path, create=True) as store:
        yield start


def bearer(folder):
    return {"Authorization": f"Bearer {(folder / 'token').read_text().strip()}"}


@pytest.mark.parametrize("listen", ["0.0.0.0:9753", "[::]:9753", "192.0.2.1:9753", "monitor.example:9753"])
async def test_beyond_loopback_reading_needs_the_token(in_process, tmp_path, listen):
    client = in_process(listen)
    for path in READS:
        assert (await client.get(path)).status_code == 401
        assert (
            await client.get(f"http://monitor.example{path}", headers=bearer(tmp_path))
        ).status_code == 200


async def test_a_restart_replaces_the_token_and_its_permissions(in_process, tmp_path):
    in_process("0.0.0.0:9753")
    old = bearer(tmp_path)
    (tmp_path / "token").chmod(0o644)
    assert (await in_process("0.0.0.0:9753").get("/api/streams", headers=old)).status_code == 401
    assert (tmp_path / "token").stat().st_mode & 0o777 == 0o600


async def test_a_token_that_cannot_be_saved_at_first_is_saved_later(in_process, tmp_path):
    (tmp_path / "token").mkdir()
    client = in_process("127.0.0.1:9753")
    assert (await client.get("/api/streams")).json()["unlocked"] is False
    assert (await client.post("/api/label", json=NAMING)).status_code == 401
    (tmp_path / "token").rmdir()
    await client.get("/")
    assert (await client.get("/api/streams", headers=bearer(tmp_path))).json()["unlocked"] is True

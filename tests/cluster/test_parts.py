import os
from collections import Counter

import pytest

from tests.daemons import vigild
from vigild.collectors.nats.connection import connected
from vigild.config.loading import SettingsError
from vigild.config.nats import ServerSettings
from vigild.daemon import database
from vigild.daemon.cluster.journal import Journal
from vigild.daemon.cluster.link import Link, OvertakenError
from vigild.daemon.cluster.roster import COORDINATOR, LEASE, Beat, Roster, spread
from vigild.daemon.settings import load_settings

DUTIES = tuple(f"s/{number}" for number in range(17))
TABLE = '[streams.s]\nsource = "nats"\nsubject = "sensors.*"\n'


@pytest.fixture
async def link(nats):
    async with connected(ServerSettings(url=f"nats://127.0.0.1:{nats}")) as client:
        await (link := Link(client, "a node. *>")).prepare()
        yield link


async def claimed(link):
    journal = Journal(link, "a table. *>/0", patience=30)
    return journal, [entry async for entry in journal.claim()]


async def test_a_claim_shuts_the_former_owner_out_and_finds_all_that_it_wrote(link):
    former, _ = await claimed(link)
    entries = [b"small", os.urandom(3 << 20)]
    for entry in entries:
        await former.append(entry)
    await claimed(link)
    with pytest.raises(OvertakenError):
        await former.append(b"too late")
    assert (await claimed(link))[1] == entries


async def test_only_one_of_two_first_claims_is_written(link):
    await link.append("key", b"first", 0)
    with pytest.raises(OvertakenError):
        await link.append("key", b"second", 0)


async def test_an_entry_that_was_cut_short_or_discarded_is_not_read(link, monkeypatch):
    journal, _ = await claimed(link)
    await journal.append(b"obsolete")
    obsolete = journal.position
    await journal.append(b"kept")
    await journal.discard_through(obsolete)
    append = link.append

    async def die_after_one(*arguments):
        await append(*arguments)
        raise OSError

    with monkeypatch.context() as patch:
        patch.setattr(link, "append", die_after_one)
        with pytest.raises(OSError):  # noqa: PT011
            await journal.append(bytes(3 << 20))
    assert (await claimed(link))[1] == [b"kept"]


async def test_the_state_of_a_newer_release_is_left_to_its_owner(link, monkeypatch):
    newer, _ = await claimed(link)
    monkeypatch.setattr(database, "VERSION", database.VERSION - 1)
    with pytest.raises(ConnectionError, match="upgrade"):
        await claimed(link)
    await newer.confirm()


@pytest.mark.parametrize("count", [1, 2, 3, 5, 20])
def test_no_worker_gets_more_than_an_even_share(count):
    owners = spread(DUTIES, tuple(f"w{number}" for number in range(count)))
    assert owners.keys() == set(DUTIES)
    assert max(Counter(owners.values()).values()) == -(-len(DUTIES) // count)


def beat(worker, sent=0, holds=()):
    return Beat(worker, sent, frozenset(["s"]), frozenset(holds))


def test_a_lease_lasts_until_its_worker_has_been_quiet_for_too_long():
    roster = Roster("a", 0)
    roster.hear(beat("b", holds=[COORDINATOR, "s/0"]), 0)
    roster.hear(beat("a", LEASE - 1), LEASE - 1)
    roster.expire(LEASE - 1)
    assert "s/0" in roster.held_by_others()
    assert not roster.we_coordinate()
    roster.expire(LEASE + 1)
    assert not roster.held_by_others()
    assert roster.we_coordinate()
    assert roster.our_share("s", DUTIES) == set(DUTIES)


def test_a_worker_that_wakes_up_is_not_reassured_by_its_old_beat():
    roster = Roster("a", 0)
    roster.hear(beat("a", sent=1), 60)
    assert roster.is_cut_off(60)


def settings(folder, text):
    (path := folder / "vigild.toml").write_text(f'state_dir = "state"\n[cluster]\nurl = "nats://a"\n{text}')
    return path


def test_tables_use_the_server_of_the_cluster(tmp_path):
    assert load_settings(settings(tmp_path, TABLE)).streams["s"].url == "nats://a"


@pytest.mark.parametrize(
    ("text", "problem"),
    [("", "streams.host: workers share only"), (TABLE + 'url = "nats://b"', r"streams.s.url: set it in \[")],
)
def test_a_table_that_cannot_be_shared_is_refused(tmp_path, text, problem):
    with pytest.raises(SettingsError, match=problem):
        load_settings(settings(tmp_path, text))


def test_a_stopped_worker_takes_no_commands(tmp_path):
    assert "start" in vigild("label", "--config", settings(tmp_path, TABLE)).stderr

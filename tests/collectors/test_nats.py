import paho.mqtt.publish
import pytest
from nats.aio.client import Client

from tests.collectors.support import collecting, lasting, opened, table, until
from tests.jetstream import nats_server, send
from tests.servers import free_port, listening, wait_for


def settings(port, subject="sensors.*", **keys):
    return table("nats", url=f"nats://127.0.0.1:{port}", subject=subject, **keys)


@pytest.mark.parametrize("first", ["sensors", "unmapped"])
async def test_each_message_is_read_once_and_in_order_across_a_restart(nats, first):
    context, source = lasting(), settings(nats, f"{first}.*")
    messages = [(f"{first}.pump{n % 7}", {"a": n * 7 % 11 + n / 10_000}) for n in range(1500)]
    async with collecting(source, context) as before:
        send(nats, *messages[:200])
        await until(lambda: len(before) == 200)
    send(nats, *messages[200:])
    async with collecting(source, context) as after:
        await until(lambda: len(after) >= 1300)
    expected = [(f"s/{subject.replace('.', '/')}", values) for subject, values in messages]
    assert [(sample.stream, sample.values) for sample in before + after] == expected
    assert not context.drops


async def test_a_bad_message_costs_only_itself_and_a_bare_value_has_its_own_stream(nats):
    async with collecting(settings(nats), context := lasting()) as samples:
        send(nats, ("sensors.a", b'{"a": '), ("sensors.x/é#", b"2.5"))
        await until(lambda: samples)
    assert [(sample.stream, *sample.values.values()) for sample in samples] == [("s/sensors/x%2Fé#", 2.5)]
    assert context.drops == {"malformed": 1}


async def test_a_server_that_has_lost_its_messages_is_reported_and_read_from_its_start(nats):
    async with collecting(settings(nats), context := lasting()):
        pass
    context.bookmark = dict.fromkeys(context.bookmark, 1000)
    send(nats, ("sensors.a", {"a": 1}))
    async with collecting(settings(nats), context) as samples:
        await until(lambda: samples)
    assert context.drops == {"unread": 1}


async def test_mqtt_sensors_reach_it_through_the_server(tmp_path):
    port, mqtt = free_port(), free_port()
    with nats_server(tmp_path, port, f'server_name: one\nmqtt {{ listen: "127.0.0.1:{mqtt}" }}'):
        wait_for(lambda: listening(mqtt))
        async with collecting(settings(port), lasting()) as samples:
            paho.mqtt.publish.single("sensors/pump1", '{"a": 1.5}', 1, hostname="127.0.0.1", port=mqtt)
            await until(lambda: samples)
    assert (samples[0].stream, samples[0].values) == ("s/sensors/pump1", {"a": 1.5})


async def test_a_password_is_read_from_its_file_and_a_wrong_one_is_not_repeated(tmp_path):
    (secret := tmp_path / "secret").write_text("wrong-horse\n")
    with nats_server(tmp_path, port := free_port(), "authorization { user: me, password: right-horse }"):
        source = settings(port, username="me", password_file=str(secret))
        async with opened(source, lasting()) as samples:
            with pytest.raises(ConnectionError, match="Authorization") as refusal:
                await anext(samples)
        assert "horse" not in str(refusal.value)
        secret.write_text("right-horse\n")
        async with collecting(source, context := lasting()):
            assert context.reached


async def test_a_tls_url_never_falls_back_to_plain_text(nats):
    source = table("nats", url=f"tls://127.0.0.1:{nats}", subject="sensors.*")
    async with opened(source, lasting()) as samples:
        with pytest.raises(ConnectionError, match=str(nats)):
            await anext(samples)


@pytest.mark.parametrize("subject", ["", ">", "*.a", "a..b", "a.>.b", "a b", "a.b*", "part.*", "$JS.>"])
def test_a_subject_that_cannot_be_kept_is_refused(subject):
    with pytest.raises(ValueError, match="write subject like"):
        settings(4222, subject)


@pytest.mark.parametrize("url", ["http://a", "nats://", "nats://a:x", [], "nats://me:horse@a"])
def test_a_bad_url_is_refused_without_repeating_it(url):
    with pytest.raises(ValueError, match="url") as refusal:
        table("nats", url=url, subject="a")
    assert "horse" not in str(refusal.value)


async def test_a_request_that_the_server_drops_in_silence_is_made_again(nats, monkeypatch):
    publish, pulls = Client.publish, []

    async def lose_the_first_pull(client, subject, *rest, **options):
        if "CONSUMER.MSG.NEXT" in subject:
            pulls.append(subject)
            if len(pulls) == 1:
                return
        await publish(client, subject, *rest, **options)

    monkeypatch.setattr(Client, "publish", lose_the_first_pull)
    async with collecting(settings(nats), context := lasting()) as samples:
        send(nats, ("sensors.a", {"a": 1}))
        await until(lambda: samples)
    assert len(pulls) > 1
    assert len(set(pulls)) == 1  # By the same consumer.
    assert not context.drops

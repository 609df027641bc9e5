"""A `nats` table: its settings, the JetStream stream that holds its messages, and their samples."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from nats.aio.client import Client
from nats.js.errors import NotFoundError
from paho.mqtt.client import topic_matches_sub

from vigild.collectors.mqtt import MqttSettings
from vigild.collectors.mqtt.sensors import Sensors
from vigild.collectors.nats.connection import TIMEOUT, ensure_stream, token
from vigild.collectors.protocol import Context, Sample
from vigild.collectors.shared.messages.sampler import MessageSettings
from vigild.config.nats import LOCAL, ServerSettings

PART = "part"  # The server's mapping puts this and a partition's number before the subject.
SUBJECT = re.compile(rf"(?!{PART}(\.|$)|[$_])[^\s.*>+#/]+(\.([^\s.*>+#/]+|\*))*(\.>)?")
KEPT_SECONDS = 86_400
KEPT_BYTES = 1 << 30


class NatsSettings(MessageSettings, kw_only=True, frozen=True):
    subject: str
    url: str | tuple[str, ...] = LOCAL
    username: str | None = None
    password_file: Path | None = None
    ca_file: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.server()
        if not SUBJECT.fullmatch(self.subject):
            raise ValueError(
                f'write subject like "sensors.*" or "plant.>": it starts with a word other than "{PART}", '
                "and * and a final > stand for whole words"
            )

    def server(self) -> ServerSettings:
        return ServerSettings(**{key: getattr(self, key) for key in ServerSettings.__struct_fields__})

    def partition(self, number: int | str) -> str:
        """The subject of a partition's messages."""
        return f"{PART}.{number}.{self.subject}"


async def find_stream(client: Client, settings: NatsSettings) -> str:
    """The name of the JetStream stream that keeps the table's messages. It is made if there is none."""
    subjects = [settings.partition("*"), settings.subject]
    for subject in subjects:
        with suppress(NotFoundError):
            return await client.jetstream(timeout=TIMEOUT).find_stream_name_by_subject(subject)
    name = f"vigild-input-{token(settings.subject)}"
    await ensure_stream(client, name, subjects, max_age=KEPT_SECONDS, max_bytes=KEPT_BYTES)
    return name


async def positions_hold(client: Client, stream: str, first: int, last: int, context: Context) -> bool:
    """Whether saved positions from `first` to `last` still mean the same. Lost messages are reported."""
    state = (await client.jetstream(timeout=TIMEOUT).stream_info(stream)).state
    if last > state.last_seq:
        context.dropped("unread", "the server has lost its messages, and numbers them anew")
        return False
    if 0 < first < state.first_seq - 1:
        context.dropped("unread", "the server has discarded messages that may not have been read")
    return True


class Intake:
    """Reads a subject as the MQTT topic of the same words. Each has streams of its own."""

    def __init__(self, settings: NatsSettings, context: Context) -> None:
        shared = {key: getattr(settings, key) for key in MessageSettings.__struct_fields__}
        self._filter = settings.subject.translate(str.maketrans(".*>", "/+#"))
        self._sensors = Sensors(MqttSettings(topic=self._filter, join=False, **shared), context)
        self._topic = lru_cache(1 << 15)(self._find_topic)
        self.due = self._sensors.due

    def samples(self, subject: str, payload: bytes, time: float) -> Iterable[Sample]:
        topic = self._topic(subject)
        return self._sensors.samples((topic, payload, time, False)) if topic else ()

    def _find_topic(self, subject: str) -> bytes | None:
        """None for a subject that only shares the JetStream stream."""
        words = subject.split(".")
        words = words[2:] if words[0] == PART else words
        levels = "/".join(word.replace("/", "%2F") for word in words)
        return levels.encode() if topic_matches_sub(self._filter, levels) else None

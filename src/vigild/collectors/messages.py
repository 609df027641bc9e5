"""From readings to samples, for the sources that are sent messages."""

import marshal

from vigild.collectors.fields import Features, Streams
from vigild.collectors.kinds import FieldSettings, marker
from vigild.collectors.protocol import Context, Sample
from vigild.collectors.readings import BadInputError, Reading, identity, is_missing, plausible_time

ROUND = 1.0
MAX_ROUNDS = 20_000


class MessageSettings(FieldSettings, kw_only=True, frozen=True):
    by: tuple[str, ...] = ()
    time_field: str | None = None


class _Stream:
    __slots__ = ("features", "known", "last", "last_time", "topics", "usual")

    def __init__(self, features: Features, known: bool) -> None:
        self.features = features
        self.known = known
        self.last = 0
        self.last_time = 0.0
        # When joined: the topics heard since the last sample, and the most that a sample has had.
        self.topics: set[str] | None = None
        self.usual = 0

    def sample(self, time: float) -> Sample:
        return Sample(self.features.stream, time, self.features.values.copy())


class Sampler:
    """Makes a sample of each reading, or of each round of readings from joined topics.

    A round ends when a topic speaks again, when the usual number have spoken, or after `ROUND` seconds.
    With a `clock`, it ends at the next multiple of that many seconds, and only then.
    """

    def __init__(self, settings: MessageSettings, context: Context, clock: float | None = None) -> None:
        marked = marker(settings)
        self._settings = settings
        self._context = context
        self._clock = clock
        self._rounds: dict[_Stream, float] = {}
        self.streams = Streams(
            context, lambda name: _Stream(Features(name, marked, context), context.recall(name) is not None)
        )

    def take(
        self, stream: str, reading: Reading, now: float, old: bool, topic: str | None = None
    ) -> list[Sample]:
        """`topic` names the reading's place in a joined stream.

        An `old` reading was sent before the daemon listened. It is a sample only for a stream that is new,
        since any other may have had it already.
        """
        if self._settings.time_field:
            reading.time = reading.fields.pop(self._settings.time_field, None)
        try:
            state = self.streams[self._place(stream, reading, topic)]
        except BadInputError as error:
            self._context.dropped(error.reason, str(error))
            return []
        sent = None if reading.time is None else self._time(state, reading.time, now)
        time = now if sent is None else sent
        if topic is None and (sent or reading.echo) and self._repeats(state, reading, time):
            return []
        samples = []
        if state.topics and topic in state.topics and not self._clock:
            samples = self._end_round(state, state.last_time)
        fresh = state.features.update(reading.fields, sent if old else time)
        if not fresh or (old and state.known):
            return samples
        if topic is None:
            return [state.sample(time)]
        return samples + self._join(state, topic, now)

    def due(self, now: float) -> list[Sample]:
        """The samples of the rounds whose time is up."""
        samples = []
        while self._rounds:
            state, end = next(iter(self._rounds.items()))
            # An end too far ahead means that the system's clock was set back.
            if now < end <= now + (self._clock or ROUND) and len(self._rounds) <= MAX_ROUNDS:
                break
            samples += self._end_round(state, min(now, end if self._clock else state.last_time))
        return samples

    def _place(self, stream: str, reading: Reading, topic: str | None) -> str:
        """The reading's stream. Whatever else tells it apart moves into the names of its fields."""
        tags, by = reading.tags or {}, self._settings.by
        if not by and topic is None:
            device = identity(tags) if tags else ""
            return stream if not device or f"/{device}/" in f"{stream}/" else f"{stream}/{device}"
        for key in by:
            sent = reading.fields.pop(key, None)
            value = tags.pop(key, sent)
            if value is None:
                raise BadInputError("malformed", f"a message for {stream} has no field {key!r}")
            stream += f"/{value}"
        if tags.get("") in stream.rsplit("/", len(by))[1:]:
            del tags[""]
        if prefix := ".".join(filter(None, [topic, identity(tags)])):
            reading.fields = {f"{prefix}.{key}" if key else prefix: v for key, v in reading.fields.items()}
        return stream

    def _time(self, state: _Stream, sent: object, now: float) -> float | None:
        time = plausible_time(sent, now)
        if time is None and not is_missing(sent):
            detail = f"the time {str(sent)[:40]!r} is not plausible, so the time of arrival stands in"
            self._context.dropped("bad_time", detail, state.features.stream)
        return time

    def _repeats(self, state: _Stream, reading: Reading, time: float) -> bool:
        fields = reading.fields | {"time": None} if reading.echo else reading.fields
        # A digest, since the text in a reading may be large. Version 2 writes equal values alike.
        digest = hash(marshal.dumps(fields, 2))
        if abs(time - state.last_time) <= reading.echo and digest == state.last:
            self._context.dropped("repeated", "the same reading came again", state.features.stream)
            return True
        state.last, state.last_time = digest, time
        return False

    def _join(self, state: _Stream, topic: str, now: float) -> list[Sample]:
        if not state.topics:
            state.topics = set()
            self._rounds[state] = (now // self._clock + 1) * self._clock if self._clock else now + ROUND
        state.topics.add(topic)
        state.last_time = now
        if len(state.topics) == state.usual and not self._clock:
            return self._end_round(state, now)
        return []

    def _end_round(self, state: _Stream, time: float) -> list[Sample]:
        del self._rounds[state]
        state.usual, state.topics = max(state.usual, len(state.topics or ())), None
        return [state.sample(time)] if state.features.values else []

# cython: boundscheck=True, wraparound=True, cdivision=False, infer_types=False
"""From readings to samples, for the sources that are sent messages."""

from functools import partial

from vigild.collectors.protocol import MAX_FEATURES, Context, Sample
from vigild.collectors.shared.fields.features import Features
from vigild.collectors.shared.fields.kinds import GAUGE, FieldSettings, marker
from vigild.collectors.shared.fields.units import apply_units
from vigild.collectors.shared.messages.records import Roles, fingerprint, is_identity, roles_of
from vigild.collectors.shared.messages.senders import Senders
from vigild.collectors.shared.readings import BadInputError, Reading, identity, is_missing, plausible_time
from vigild.collectors.shared.streams import Streams

ROUND = 1.0
MAX_ROUNDS = 20_000
MAX_SENDER_KEYS = 8


class MessageSettings(FieldSettings, kw_only=True, frozen=True):
    by: tuple[str, ...] = ()
    time_field: str | None = None


class _Stream:
    def __init__(self, features: Features, known: bool) -> None:
        self.features = features
        self.known = known
        self.fingerprint, self.fingerprinted = 0, 0.0  # Of the latest reading, and its time.
        self.last_time = 0.0
        # When joined: the topics heard since the last sample, and the most that a sample has had.
        self.topics: set[str] | None = None
        self.usual = 0
        self.moment: tuple[float, set[str]] | None = None

    def expect(self, name: str, time: float) -> None:
        """Later rounds wait for as many named values as have ever had one time."""
        if not self.moment or abs(time - self.moment[0]) >= ROUND or name in self.moment[1]:
            self.usual = max(self.usual, len(self.moment[1]) if self.moment else 0)
            self.moment = (time, set())
        if len(self.moment[1]) < MAX_FEATURES:
            self.moment[1].add(name)

    def sample(self, time: float) -> Sample:
        return Sample(self.features.stream, time, self.features.values())


class Sampler:
    """Makes a sample of each reading, or of each round of joined topics or of named values.

    A round ends when a topic speaks again, when the usual number have spoken, or after `ROUND` seconds.
    With a `clock`, it ends at the next multiple of that many seconds, and only then.
    """

    def __init__(self, settings: MessageSettings, context: Context, clock: float | None = None) -> None:
        self._marked = marked = marker(settings)
        self._by, self._time_field = settings.by, settings.time_field
        self._context = context
        self._clock = clock
        self._late = False
        self._keys: tuple[str, ...] = ()
        self._roles = roles_of(self._keys)
        self._rounds: dict[_Stream, float] = {}
        self._senders: Streams[dict[str, Senders]] = Streams(context, lambda _: {})
        self.streams = Streams(
            context, lambda name: _Stream(Features(name, marked, context), context.recall(name) is not None)
        )

    def catching_up(self, late: bool) -> None:
        """While readings are `late`, their times of arrival say nothing about a counter's rate."""
        self._late = late

    def take(
        self, stream: str, reading: Reading, now: float, old: bool, topic: str | None = None
    ) -> list[Sample]:
        """`topic` names the reading's place in a joined stream.

        An `old` reading was sent before the daemon listened. It is a sample only for a stream that is new,
        since any other may have had it already.
        """
        by = self._by
        if self._time_field:
            reading.time = reading.fields.pop(self._time_field, None)
        if (keys := tuple(reading.fields)) != self._keys:  # Most senders are alike.
            self._keys, self._roles = keys, roles_of(keys)
        roles, name = self._roles, None
        try:
            if not roles.plain:
                name = _name_value(reading, roles, by)
            if by or reading.tags or topic is not None:
                stream = self._place(stream, reading, topic)
            if not (roles.plain or by or topic is not None):
                stream = self._split(stream, reading, roles, named=name is not None)
        except BadInputError as error:
            self._context.dropped(error.reason, str(error))
            return []
        return self.take_fields(stream, reading, now, old, topic, name, roles.sequences)

    def take_fields(
        self,
        stream: str,
        reading: Reading,
        now: float,
        old: bool,
        topic: str | None = None,
        name: str | None = None,
        sequences: tuple[str, ...] = (),
    ) -> list[Sample]:
        """As `take`, once the stream and the fields are settled. `name` is that of a lone, named value."""
        try:
            state = self.streams[stream]
        except BadInputError as error:
            self._context.dropped(error.reason, str(error))
            return []
        if reading.units:
            apply_units(reading, state.features.measured)
        sent = None if reading.time is None else self._time(state, reading.time, now)
        time = now if sent is None else sent
        if topic is None and (sent or reading.echo) and self._repeats(state, reading, time, sequences):
            return []
        samples = []
        # Named values keep their own time. Topics may have clocks that differ.
        member, moment = (name, time) if topic is None else (topic, now)
        if state.topics and not self._clock:
            moved_on = topic is None and (name is None or abs(moment - state.last_time) >= ROUND)
            if moved_on or member in state.topics:
                samples = self._end_round(state, state.last_time)
        fresh = state.features.update(
            reading.fields, sent if old else time, None, self._late and sent is None
        )
        if name is not None:
            state.expect(name, time)
        if not fresh or (old and state.known):
            return samples
        if member is None:
            samples.append(state.sample(time))
            return samples
        return samples + self._join(state, member, now, moment)

    def is_due(self, now: float) -> bool:
        """Whether the oldest round's time is up."""
        if not self._rounds:
            return False
        end = next(iter(self._rounds.values()))
        # An end too far ahead means that the system's clock was set back.
        return not now < end <= now + (self._clock or ROUND) or len(self._rounds) > MAX_ROUNDS

    def due(self, now: float) -> list[Sample]:
        """The samples of the rounds whose time is up."""
        samples = []
        while self.is_due(now):
            state, end = next(iter(self._rounds.items()))
            samples += self._end_round(state, min(now, end) if self._clock else state.last_time)
        return samples

    def _place(self, stream: str, reading: Reading, topic: str | None) -> str:
        """The reading's stream. Whatever else tells it apart moves into the names of its fields."""
        tags, by = reading.tags or {}, self._by
        if not by and topic is None:
            device = identity(tags) if tags else ""
            return stream if not device or f"/{device}/" in f"{stream}/" else f"{stream}/{device}"
        for key in by:
            sent = reading.fields.pop(key, None)
            value = tags.pop(key, sent)
            if value is None:
                raise BadInputError("malformed", f"a message for {stream} has no field {key!r}")
            stream += f"/{value}"
        if by and tags.get("") in stream.rsplit("/", len(by))[1:]:
            del tags[""]
        if prefix := ".".join(filter(None, [topic, identity(tags)])) if tags else topic:
            reading.fields = {f"{prefix}.{key}" if key else prefix: v for key, v in reading.fields.items()}
            if units := reading.units:
                reading.units = {f"{prefix}.{k}": (f"{prefix}.{n}", unit) for k, (n, unit) in units.items()}
        return stream

    def _split(self, stream: str, reading: Reading, roles: Roles, *, named: bool) -> str:
        """The stream of the reading's sender, if there are several. With one, the stream keeps its name."""
        for key in roles.devices + roles.parts:
            value = reading.fields.get(key)
            keys = self._senders[stream]
            if key in keys and not named and keys[key].is_only(value):
                continue
            if not is_identity(key, value) or self._marked(key) in (GAUGE, "excluded"):
                continue
            if key not in keys and len(keys) < MAX_SENDER_KEYS:
                keys[key] = Senders(sure=key in roles.devices)
            if key in keys and keys[key].are_several(value, partial(self._has_stream, stream)):
                stream = f"{stream}/{value}"
                del reading.fields[key]
            elif named:
                del reading.fields[key]
        return stream

    def _has_stream(self, parent: str, sender: object) -> bool:
        return self._context.recall(f"{parent}/{sender}") is not None

    def _time(self, state: _Stream, sent: object, now: float) -> float | None:
        time = plausible_time(sent, now)
        if time is None and not is_missing(sent):
            detail = f"the time {str(sent)[:40]!r} is not plausible, so the time of arrival stands in"
            self._context.dropped("bad_time", detail, state.features.stream)
        return time

    def _repeats(self, state: _Stream, reading: Reading, time: float, sequences: tuple[str, ...]) -> bool:
        digest = fingerprint(reading, sequences)
        if digest == state.fingerprint and abs(time - state.fingerprinted) <= reading.echo:
            self._context.dropped("repeated", "the same reading came again", state.features.stream)
            return True
        state.fingerprint, state.fingerprinted = digest, time
        return False

    def _join(self, state: _Stream, topic: str, now: float, time: float) -> list[Sample]:
        if not state.topics:
            state.topics = set()
            self._rounds[state] = (now // self._clock + 1) * self._clock if self._clock else now + ROUND
        state.topics.add(topic)
        state.last_time = time
        if len(state.topics) == state.usual and not self._clock:
            return self._end_round(state, time)
        return []

    def _end_round(self, state: _Stream, time: float) -> list[Sample]:
        del self._rounds[state]
        state.usual, state.topics = max(state.usual, len(state.topics or ())), None
        sample = state.sample(time)
        return [sample] if sample.values else []


def _name_value(reading: Reading, roles: Roles, by: tuple[str, ...]) -> str | None:
    """Put a lone value under the name that came with it, and return that name."""
    fields = reading.fields
    name, unit = roles.name_of(fields, by), fields.get(roles.unit or "")
    if name is not None:
        kept = [key for key in (*by, *roles.devices, *roles.parts) if key in by or key not in roles.names]
        reading.fields = {key: fields[key] for key in kept if key in fields} | {name: roles.value_of(fields)}
        if reading.time is None and roles.time:
            reading.time = fields[roles.time]
    if isinstance(unit, str) and unit and (field := name or roles.value):
        reading.units = {field: (field, unit)}
    return name

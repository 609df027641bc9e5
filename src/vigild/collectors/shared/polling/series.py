"""From each poll's labelled series to samples."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence

from vigild.collectors.protocol import Context, Sample
from vigild.collectors.shared.fields.features import Features
from vigild.collectors.shared.fields.kinds import COUNTER, GAUGE, FieldSettings, marker
from vigild.collectors.shared.readings import BadInputError
from vigild.collectors.shared.streams import Streams

# A stream, a field, its value, and its kind if the source knows it.
Point = tuple[str, str, object, str | None]


def series_names(table: str, metric: str, labels: Mapping[str, str], by: Sequence[str]) -> tuple[str, str]:
    """The stream, from the labels in `by`, and the field, from the others.

    >>> series_names("web", "load", {"instance": "a:80", "cpu": "0"}, ["instance"])
    ('web/a:80', 'load{cpu="0"}')
    """
    stream = "/".join([table, *(labels[key] for key in by if labels.get(key))])
    others = sorted((key, value) for key, value in labels.items() if key not in by and value)
    pairs = ",".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in others)
    return stream, f"{metric}{{{pairs}}}" if pairs else metric


class Polls:
    """A poll is whole: a series that is not in it is missing, not held."""

    def __init__(self, settings: FieldSettings, context: Context) -> None:
        self._marked = marked = marker(settings)
        self._context = context
        self._streams = Streams(context, lambda stream: Features(stream, marked, context))

    def wants(self, stream: str, name: str) -> bool:
        """Lets a source with many series drop most of them early."""
        kind = self._marked(name)
        if kind is None or kind in (GAUGE, COUNTER):
            return True
        self._context.ignored(stream, name, kind)
        return False

    def samples(self, points: Iterable[Point], time: float) -> Iterator[Sample]:
        streams: dict[str, dict[str, object]] = {}
        kinds: dict[str, str] = {}
        for stream, name, value, kind in points:
            fields = streams.setdefault(stream, {})
            if name in fields:
                self._context.dropped("repeated", f"two series are named {name}: add a label to `by`", stream)
                continue
            fields[name] = value
            if kind:
                kinds[name] = kind
        for stream, fields in streams.items():
            try:
                features = self._streams[stream]
            except BadInputError as error:
                self._context.dropped(error.reason, str(error))
                continue
            features.forget_values()
            if features.update(fields, time, kinds):
                yield Sample(stream, time, features.values())

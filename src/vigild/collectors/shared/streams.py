"""What a collector keeps for each stream."""

from collections.abc import Callable

from vigild.collectors.protocol import Context
from vigild.collectors.shared.fields.ledger import check_name

SPARE_STREAMS = 1000


class Streams[T](dict[str, T]):
    """A collector's state by stream, made on demand. It shrinks to the streams that the daemon has kept."""

    def __init__(self, context: Context, make: Callable[[str], T]) -> None:
        self._context = context
        self._make = make
        self._sweep_at = SPARE_STREAMS

    def __missing__(self, stream: str) -> T:
        check_name(stream)
        if len(self) >= self._sweep_at:
            for name in [name for name in self if self._context.recall(name) is None]:
                del self[name]
            self._sweep_at = len(self) + SPARE_STREAMS
        state = self[stream] = self._make(stream)
        return state

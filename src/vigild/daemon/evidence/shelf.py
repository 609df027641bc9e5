"""The evidence of resolved incidents, on its way into the state file and out of it."""

from vigild.daemon.evidence.witness import Evidence, unpack
from vigild.daemon.store import Store, Transaction

DISK_BYTES = 64 << 20
WAITING_BYTES = 4 << 20  # While the disk refuses writes.


class Shelf:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[tuple[str, int], bytes] = {}
        self._size = 0

    def put(self, stream: str, evidence: Evidence) -> None:
        self._waiting[stream, evidence.incident] = packed = evidence.pack()
        self._size += len(packed)
        while self._size > WAITING_BYTES and self._waiting:
            self._size -= len(self._waiting.pop(next(iter(self._waiting))))

    def get(self, stream: str, incident: int) -> Evidence | None:
        packed = self._waiting.get((stream, incident)) or self._store.evidence(stream, incident)
        return unpack(packed) if packed else None

    def write(self, transaction: Transaction) -> None:
        for (stream, incident), packed in self._waiting.items():
            transaction.save_evidence(stream, incident, packed, DISK_BYTES)

    def saved(self) -> None:
        self._waiting, self._size = {}, 0

"""The messages that a broker has queued while the daemon was away or stalled."""

import time

from vigild.collectors.protocol import Context
from vigild.collectors.shared.subscription.frames import Message

LONGEST = 5.0  # Seconds after which a backlog is over, even if messages never pause.
# Mosquitto, EMQX and HiveMQ queue 1,000 by default, besides those under way, and drop more without a word.
FULL_QUEUE = range(1000, 1100)


class Backlog:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._began = time.monotonic()
        self._topics: set[bytes] = set()
        self._count = 0
        self._warned = False

    def is_overdue(self) -> bool:
        return time.monotonic() - self._began > LONGEST

    def admits(self, message: Message) -> bool:
        """Subscribing brings each topic's retained message, which the backlog may have just brought too."""
        topic, _, _, retained = message
        if retained:
            return topic not in self._topics
        self._topics.add(topic)
        self._count += 1
        return True

    def check_length(self, waiting: int = 0) -> None:
        """`waiting` more have arrived, but have not been taken yet."""
        if self._count + waiting in FULL_QUEUE and not self._warned:
            self._warned = True
            self._context.dropped("unread", "the broker's queue seems to have been full: raise its limit")

"""A Context for running a collector outside the daemon."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from vigild.collectors.protocol import News
from vigild.config.broker import BrokerSettings


class Survey:
    """Keeps what a collector reports: `drops` and one of the `examples` by reason, `unused` by stream."""

    def __init__(self, name: str, node: str = "", broker: BrokerSettings | None = None) -> None:
        self.name = name
        self.node = node
        self.broker = broker
        self.bookmark: dict[str, Any] | None = None
        self.reached = False
        self.problems: Mapping[str, str | None] = {}  # By target.
        self.nodes: set[str] = set()
        self.deaths: list[str] = []
        self.drops: Counter[str] = Counter()
        self.examples: dict[str, str] = {}
        self.unused: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self.notes: dict[str, dict[str, str]] = {}

    def dropped(self, reason: str, detail: str, stream: str | None = None, count: int = 1) -> None:
        self.drops[reason] += count
        self.examples.setdefault(reason, detail)

    def ignored(self, stream: str, feature: str, why: str) -> None:
        self.unused[stream][feature] = why

    def alive(self) -> None:
        self.reached = True

    def behind(self, seconds: float) -> None:
        pass

    def gone(self, stream: str) -> None:
        self.deaths.append(stream)

    def targets(self, problems: Mapping[str, str | None], *, complete: bool) -> None:
        self.problems = problems

    def relay(self, news: News) -> None:
        self.nodes.add(news.node)

    def recall(self, stream: str) -> dict[str, str] | None:
        return self.notes.get(stream)

    def remember(self, stream: str, notes: dict[str, str]) -> None:
        self.notes[stream] = notes

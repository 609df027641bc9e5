"""Listen to what other vigild nodes publish. It gives no samples: they have done the detecting."""

from collections.abc import AsyncGenerator
from urllib.parse import quote, unquote

from vigild.collectors.protocol import Context, News, Sample, Source
from vigild.collectors.shared.subscription.inbox import subscribed
from vigild.config.broker import BrokerSettings, check_own_broker
from vigild.config.patterns import Patterns, each, is_pattern, matches
from vigild.config.stream import StreamSettings

WAIT = 1.0
LEAVES = ("status", "+/alert", "+/state")


class NodeSettings(StreamSettings, kw_only=True, frozen=True):
    nodes: Patterns = "*"
    broker: BrokerSettings | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_own_broker(self.broker)
        if not self.nodes:
            raise ValueError("nodes needs at least one name or pattern")


async def collect(settings: NodeSettings, context: Context) -> AsyncGenerator[Sample]:
    # A broker's access rules may allow no more than the nodes that are named.
    levels = {"+" if is_pattern(node) else quote(node, safe="") for node in each(settings.nodes)}
    filters = [f"vigild/{level}/{leaf}" for level in sorted({"+"} & levels or levels) for leaf in LEAVES]
    async with subscribed(settings.broker, filters, context) as inbox:
        while True:
            context.alive()
            for topic, payload, _, _ in await inbox.batch(WAIT):
                _, node, *stream, leaf = map(unquote, topic.decode(errors="replace").split("/"))
                if node != context.node and matches(node, settings.nodes):
                    context.relay(News(node, "".join(stream), leaf, payload))
    yield  # A collector is a generator.


source = Source(NodeSettings, collect)

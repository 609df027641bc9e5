"""Which MQTT topics are data, and the streams that they belong to."""

import re
from collections.abc import Sequence
from sys import intern

import msgspec
from paho.mqtt.client import topic_matches_sub

SPARKPLUG = "spBv1.0/"
OWN_OUTPUT = re.compile(r"vigild/.*|.*/vigild_[^/]*/(.*/)?config", re.DOTALL)
# Presence, commands and announcements, by the customs of Zigbee2MQTT, Tasmota, ESPHome and Shelly.
NOT_DATA = re.compile(
    r".*/(availability|LWT|online|config|debug|command|get|set(/[^/]+)?)"
    r"|(cmnd|[^/]+/bridge|tasmota/discovery|esphome/discover)/.*"
)
ESPHOME = re.compile(
    r"(.+?)/(?:sensor/|(?=(?:binary_sensor|text_sensor|switch|number|select|climate|cover|fan|valve)/))(.+)/state"
)


class Route(msgspec.Struct, frozen=True, gc=False):
    """A topic has its own `stream`, but a bare value is the `feature` of a `group` with its neighbours."""

    topic: str
    stream: str
    group: str
    feature: str
    ignored: str | None
    sparkplug: bool


class Router:
    def __init__(self, table: str, filters: Sequence[str], excluded: Sequence[str]) -> None:
        self._table = table
        self._filters = filters
        self._excluded = excluded
        self._single = len(filters) == 1 and not {"+", "#"} & set(filters[0])
        # The table `plant` calls the topic `plant/pump` just that, not `plant/plant/pump`.
        self._prefix = "" if all(text.startswith(f"{table}/") for text in filters) else f"{table}/"

    def route(self, topic: str) -> Route:
        if match := ESPHOME.fullmatch(topic):
            parent, feature = match.groups()
        else:
            parent, _, feature = topic.removesuffix("/state").rpartition("/")
        names = self._name(topic), self._name(parent), intern(feature or "value")
        return Route(topic, *names, self._ignored(topic), topic.startswith(SPARKPLUG))

    def _name(self, topic: str) -> str:
        return self._table if self._single or not topic else self._prefix + topic

    def _ignored(self, topic: str) -> str | None:
        if OWN_OUTPUT.fullmatch(topic):
            return "vigild's own output"
        if any(topic_matches_sub(text, topic) for text in self._excluded):
            return "excluded"
        if NOT_DATA.fullmatch(topic) and not self._asked_for(topic):
            return "not data"
        return None

    def _asked_for(self, topic: str) -> bool:
        """A filter that spells out the last level means it."""
        return any(text[-1] not in "+#" and topic_matches_sub(text, topic) for text in self._filters)

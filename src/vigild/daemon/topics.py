"""The MQTT topics, and the retained messages that describe a stream."""

from hashlib import blake2s
from urllib.parse import quote

import msgspec

from vigild.daemon.stream import Stream, state_name

# Home Assistant's component and settings for each entity of a stream. The templates must bear the empty
# message that clears the state: it can arrive before Home Assistant has removed the entity.
ENTITIES: dict[str, tuple[str, dict[str, object]]] = {
    "state": ("sensor", {"value_template": "{{ value_json.state if value else None }}"}),
    "score": (
        "sensor",
        {
            "value_template": "{{ value_json.score if value else None }}",
            "state_class": "measurement",
            "suggested_display_precision": 2,
        },
    ),
    "problem": (
        "binary_sensor",
        {
            "value_template": "{{ 'ON' if value and value_json.problem else 'OFF' }}",
            "device_class": "problem",
        },
    ),
}


def status_topic(node: str) -> str:
    return f"vigild/{quote(node, safe='')}/status"


def farewell(node: str, worker: str | None = None) -> tuple[str, bytes]:
    """The topic that says "online", and its last message. A worker's end is not its node's."""
    if worker:
        return f"vigild/{quote(node, safe='')}/workers/{worker}", b""
    return status_topic(node), b"offline"


def situations_topic(node: str) -> str:
    return f"vigild/{quote(node, safe='')}/situations"


def stream_topic(node: str, stream: str, leaf: str) -> str:
    return f"vigild/{quote(node, safe='')}/{quote(stream, safe='')}/{leaf}"


def state_message(node: str, stream: Stream) -> bytes:
    status = stream.detector.status()
    incident, severity = stream.standing(status)
    return msgspec.json.encode(
        {
            "node": node,
            "stream": stream.name,
            "state": state_name(status),
            "category": status.category,
            "label": status.label,
            "score": round(status.score, 3),
            "problem": incident is not None,
            "incident": incident,
            "severity": severity,
            "warming_up": status.warming_up,
            "silenced": stream.silenced_until is not None,
        }
    )


def discovery_messages(prefix: str, node: str, stream: str) -> dict[str, bytes]:
    """What makes Home Assistant show the stream as a device, by topic."""
    state_topic = stream_topic(node, stream, "state")
    # Its ids allow few characters, and replacing the others could make two streams one.
    device = f"vigild_{blake2s(state_topic.encode(), digest_size=8).hexdigest()}"
    shared = {
        "state_topic": state_topic,
        "availability_topic": status_topic(node),
        "device": {"identifiers": [device], "name": f"{node} {stream}", "model": "vigild stream"},
        "origin": {"name": "vigild"},
    }
    return {
        f"{prefix}/{component}/{device}/{entity}/config": msgspec.json.encode(
            {"name": entity.capitalize(), "unique_id": f"{device}_{entity}", **shared, **settings}
        )
        for entity, (component, settings) in ENTITIES.items()
    }

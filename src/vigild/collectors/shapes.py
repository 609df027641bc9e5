"""Find the readings in decoded JSON: the envelopes of well-known senders, or else any object."""

from typing import Any

from vigild.collectors.protocol import MAX_NAME
from vigild.collectors.readings import BadInputError, Reading

MAX_DEPTH = 16
MAX_ITEMS = 10_000
TIME_KEYS = ("timestamp", "time", "ts", "Timestamp", "Time", "@timestamp", "_time", "datetime", "last_seen")
DEVICE_KEYS = ("device_id", "deviceId", "sensor_id", "sensorId", "dev_eui", "devEUI")
# An object with none of these keys needs no closer look.
SPECIAL_KEYS = frozenset([*TIME_KEYS, *DEVICE_KEYS, "metrics", "fields", "params", "end_device_ids", "model"])
# What rtl_433 says about reception, which differs between the repeats of one transmission.
RADIO_KEYS = frozenset(["freq", "freq1", "freq2", "rssi", "snr", "noise", "protocol"])
SENML_VALUES = frozenset(["v", "vb", "vs", "vd", "s"])
SENML_ABSOLUTE = 2**28


def readings_in(document: dict[str, Any] | list[Any], now: float) -> list[Reading]:
    if isinstance(document, dict):
        return _object(document)
    _check_size(document)
    if not all(isinstance(item, dict) for item in document):
        return [Reading(flatten(document))]
    if any("n" in item or "bn" in item for item in document) and any(SENML_VALUES & {*i} for i in document):
        return _senml(document, now)
    return [reading for item in document for reading in _object(item)]


def flatten(document: dict[str, Any] | list[Any]) -> dict[str, Any]:
    """Join the keys and positions on the way to each value with dots.

    >>> flatten({"a": {"b": 1, "c": [2, 3]}})
    {'a.b': 1, 'a.c.0': 2, 'a.c.1': 3}
    """
    flat: dict[str, Any] = {}
    _walk(document, "", MAX_DEPTH, flat)
    return flat


def _walk(node: dict[str, Any] | list[Any], prefix: str, depth: int, flat: dict[str, Any]) -> None:
    if not depth:
        raise BadInputError("too_deep", f"nested more than {MAX_DEPTH} levels deep")
    if len(prefix) > MAX_NAME:
        raise BadInputError("too_large", f"a name is longer than {MAX_NAME} characters")
    if len(flat) + len(node) > MAX_ITEMS:
        raise BadInputError("too_many_features", f"more than {MAX_ITEMS:,} fields in one message")
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if type(value) is dict or type(value) is list:
            _walk(value, f"{prefix}{key}.", depth - 1, flat)
        else:
            flat[f"{prefix}{key}" or "value"] = value


def _check_size(items: list[Any]) -> None:
    if len(items) > MAX_ITEMS:
        raise BadInputError("too_large", f"more than {MAX_ITEMS:,} readings in one message")


def _object(document: dict[str, Any]) -> list[Reading]:
    if SPECIAL_KEYS.isdisjoint(document):
        return [Reading(flatten(document))]
    match document:
        case {"name": str(), "fields": dict()}:
            return [_telegraf(document)]
        case {"metrics": [{"name": str(), "fields": dict()}, *_] as metrics}:
            _check_size(metrics)
            return [_telegraf(metric) for metric in metrics]
        case {"method": str(method), "params": dict(params)} if method.startswith("Notify"):  # Shelly
            return [] if method == "NotifyEvent" else [_plain(params)]
        case {"end_device_ids": {"device_id": str(device)}}:  # The Things Stack
            uplink = document.get("uplink_message")
            decoded = uplink.get("decoded_payload") if isinstance(uplink, dict) else None
            if not isinstance(decoded, dict):
                return []
            return [Reading(flatten(decoded), document.get("received_at"), {"": device})]
        case {"model": str(model), "time": _}:  # rtl_433
            reading = _plain({key: value for key, value in document.items() if key not in RADIO_KEYS})
            tags = {key: str(reading.fields.pop(key)) for key in ("id", "channel") if key in reading.fields}
            return [Reading(reading.fields, reading.time, {"": model} | tags, echo=2.0)]
    return [_plain(document)]


def _plain(document: dict[str, Any]) -> Reading:
    reading = Reading(fields := flatten(document))
    for key in TIME_KEYS:
        if key in fields:
            reading.time = fields[key]
            break
    for key in DEVICE_KEYS:
        if fields.get(key) is not None:
            reading.tags = {"": str(fields[key])}
            break
    return reading


def _telegraf(metric: object) -> Reading:
    match metric:
        case {"name": str(name), "fields": dict(fields), **rest}:
            if isinstance(sent := rest.get("tags", {}), dict):
                tags = {key: str(value) for key, value in flatten(sent).items()}
                return Reading(flatten(fields), rest.get("timestamp"), tags | {"": name})
    raise BadInputError("malformed", "a Telegraf metric needs a name, fields and an object of tags")


def _senml(pack: list[dict[str, Any]], now: float) -> list[Reading]:
    """RFC 8428. The base name is the device, and records of one device and time make one reading."""
    base: dict[str, Any] = {"bn": "", "bt": 0, "bv": 0, "bs": 0, "bu": "value"}
    groups: dict[tuple[float, str], dict[str, Any]] = {}
    try:
        for record in pack:
            base |= {key: record[key] for key in base if key in record}
            name, time = (
                record.get("n") or record.get("u", base["bu"]),
                float(base["bt"] + record.get("t", 0)),
            )
            fields = groups.setdefault((time if time >= SENML_ABSOLUTE else now + time, base["bn"]), {})
            if "v" in record:
                fields[name] = None if record["v"] is None else base["bv"] + float(record["v"])
            elif "vb" in record or "vs" in record:
                fields[name] = record.get("vb", record.get("vs"))
            if "s" in record:
                fields[f"{name}_total"] = base["bs"] + float(record["s"])
        return [
            Reading(flatten(fields), time, {"": device.rstrip(":/.-_")} if device else None)
            for (time, device), fields in sorted(groups.items())
        ]
    except (TypeError, ValueError, OverflowError, AttributeError) as error:
        raise BadInputError("malformed", f"not valid SenML: {str(error)[:80]}") from None

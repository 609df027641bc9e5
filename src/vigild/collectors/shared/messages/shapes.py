"""Find the readings in decoded JSON: the envelopes of well-known senders, or else any object."""

import re
from typing import Any

from vigild.collectors.shared.messages.flat import MAX_ITEMS, flatten, is_flat, item_names
from vigild.collectors.shared.messages.records import roles_of
from vigild.collectors.shared.readings import BadInputError, Reading

TIME_KEYS = ("timestamp", "time", "ts", "Timestamp", "Time", "@timestamp", "_time", "datetime", "last_seen")
DEVICE_KEYS = ("device_id", "deviceId", "sensor_id", "sensorId", "dev_eui", "devEUI")
ENVELOPE_KEYS = frozenset(["metrics", "fields", "params", "end_device_ids", "model"])
# An object with none of these keys needs no closer look.
SPECIAL_KEYS = frozenset([*TIME_KEYS, *DEVICE_KEYS, *ENVELOPE_KEYS])
# What rtl_433 says about reception, which differs between the repeats of one transmission.
RADIO_KEYS = frozenset(["freq", "freq1", "freq2", "rssi", "snr", "noise", "protocol"])
RADIO_MARKS = frozenset(["mic", "mod", "battery_ok", "temperature_C", "temperature_F"])
RADIO_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")
SHELLY_METHODS = ("NotifyStatus", "NotifyFullStatus", "NotifyEvent")
SENML_LABELS = frozenset(["n", "u", "t", "ut", "v", "vb", "vs", "vd", "s", "bt", "bu", "bv", "bs", "bver"])
SENML_VALUES = frozenset(["v", "vb", "vs", "vd", "s"])
SENML_ABSOLUTE = 2**28


def readings_in(document: dict[str, Any] | list[Any], now: float) -> list[Reading]:
    if isinstance(document, dict):
        return readings_of(document)
    _check_size(document)
    if not all(isinstance(item, dict) for item in document):
        return [Reading(flatten(document))]
    if _is_senml(document):
        return _senml(document, now)
    if all(_is_tag(item) for item in document) and item_names(document):
        return [Reading(flatten(items), time) for time, items in _by_time(document)]
    return [reading for item in document for reading in readings_of(item)]


def is_plain(document: object) -> bool:
    """Whether its keys alone give the names of its fields."""
    return isinstance(document, dict) and _envelope(document) is None and not _lists_objects(document)


def _lists_objects(node: object) -> bool:
    if isinstance(node, dict):
        return any(map(_lists_objects, node.values()))
    return isinstance(node, list) and any(isinstance(item, dict) for item in node)


def _check_size(items: list[Any]) -> None:
    if len(items) > MAX_ITEMS:
        raise BadInputError("too_large", f"more than {MAX_ITEMS:,} readings in one message")


def readings_of(document: dict[str, Any]) -> list[Reading]:
    special = not SPECIAL_KEYS.isdisjoint(document)
    if special and not ENVELOPE_KEYS.isdisjoint(document) and (readings := _envelope(document)) is not None:
        return readings
    if is_flat(document):
        return [_plain(document) if special else Reading(document)]
    for key, items in document.items():
        if type(items) is list and items and all(map(_is_tag, items)):
            return _tags(document, key)
    return [_plain(flatten(document))]


def _is_tag(item: object) -> bool:
    """A value with its name, and nothing that says whose it is."""
    return type(item) is dict and (roles := roles_of(item)).value is not None and not roles.devices


def _tags(document: dict[str, Any], key: str) -> list[Reading]:
    readings, groups = [], _by_time(document[key])
    for time, items in groups:
        readings.append(reading := _plain(flatten(document | {key: items})))
        if time is not None and (reading.time is None or len(groups) > 1):
            reading.time = time
    return readings


def _by_time(items: list[dict[str, Any]]) -> list[tuple[object, list[dict[str, Any]]]]:
    """A sender that buffers lists a tag once for each time. Other lists are of their latest time."""
    _check_size(items)
    groups: dict[str, tuple[object, list[dict[str, Any]]]] = {}
    for item in items:
        time = item.get(roles_of(item).time or "")
        groups.setdefault(str(time), (time, []))[1].append(item)
    ordered, names = [groups[time] for time in sorted(groups)], item_names(items) or []
    return ordered if len(set(names)) < len(names) else [(time, items) for time, _ in ordered[-1:]]


def _envelope(document: dict[str, Any]) -> list[Reading] | None:
    match document:
        case {"name": str(), "fields": dict()}:
            return [_telegraf(document)]
        case {"metrics": [{"name": str(), "fields": dict()}, *_] as metrics}:
            _check_size(metrics)
            return [_telegraf(metric) for metric in metrics]
        case {"method": str(method), "params": dict(params)} if method in SHELLY_METHODS:
            return [] if method == "NotifyEvent" else [_plain(flatten(params))]
        case {"end_device_ids": {"device_id": str(device)}}:  # The Things Stack
            uplink = document.get("uplink_message")
            decoded = uplink.get("decoded_payload") if isinstance(uplink, dict) else None
            if not isinstance(decoded, dict):
                return []
            return [Reading(flatten(decoded), document.get("received_at"), {"": device})]
        case {"model": str(model), "time": _} if _is_rtl_433(document):
            reading = _plain(
                flatten({key: value for key, value in document.items() if key not in RADIO_KEYS})
            )
            tags = {key: str(reading.fields.pop(key)) for key in ("id", "channel") if key in reading.fields}
            return [Reading(reading.fields, reading.time, {"": model} | tags, echo=2.0)]
    return None


def _is_rtl_433(document: dict[str, Any]) -> bool:
    """Without a key of its own, it takes its way of writing the time and the sender, and of radio levels."""
    if not RADIO_MARKS.isdisjoint(document):
        return True
    numbered = type(document.get("id", document.get("channel"))) is int
    levels = "snr" in document or not ("freq" in document or "noise" in document)
    return numbered and levels and RADIO_TIME.match(str(document["time"])) is not None


def _plain(fields: dict[str, Any]) -> Reading:
    reading = Reading(fields)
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


def _is_senml(pack: list[dict[str, Any]]) -> bool:
    if all(SENML_VALUES.isdisjoint(record) for record in pack):
        return False
    labelled = any(isinstance(record.get(key), str) for record in pack for key in ("n", "u", "bu"))
    return any("bn" in record for record in pack) or (labelled and all(map(SENML_LABELS.issuperset, pack)))


def _senml(pack: list[dict[str, Any]], now: float) -> list[Reading]:
    """RFC 8428. The base name is the device, and records of one device and time make one reading."""
    base: dict[str, Any] = {"bn": "", "bt": 0, "bv": 0, "bs": 0, "bu": ""}
    groups: dict[tuple[float, str], Reading] = {}
    try:
        for record in pack:
            base |= {key: record[key] for key in base if key in record}
            unit, time = str(record.get("u", base["bu"])), float(base["bt"] + record.get("t", 0))
            time, device = time if time >= SENML_ABSOLUTE else now + time, base["bn"].rstrip(":/.-_")
            reading = groups.setdefault((time, device), Reading({}, time, {"": device} if device else None))
            key = name = str(record.get("n") or unit or "value")
            if "s" in record:
                reading.fields[f"{name}_total"] = base["bs"] + float(record["s"])
            if "v" in record:
                if unit and record.get("n"):
                    key, reading.units = f"{name}.{unit}", reading.units or {}
                    reading.units[key] = (name, unit)
                reading.fields[key] = None if record["v"] is None else base["bv"] + float(record["v"])
            elif "vb" in record or "vs" in record:
                reading.fields |= flatten({name: record.get("vb", record.get("vs"))})
        return [groups[key] for key in sorted(groups)]
    except (TypeError, ValueError, OverflowError, AttributeError) as error:
        raise BadInputError("malformed", f"not valid SenML: {str(error)[:80]}") from None

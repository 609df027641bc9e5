"""Names that are in values: which keys of a message, or columns of a table, say what was measured where."""

import marshal
import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from vigild.collectors.shared.fields.kinds import CLOCK, IDENTIFIER, SEQUENCE, kind_by_name
from vigild.collectors.shared.fields.words import is_state_name
from vigild.collectors.shared.readings import Reading, as_number, is_missing

# By a key's letters and digits, in lower case.
ROLES = {
    "value": r"value|val|v|reading|payload|wert|valeur|valor"
    r"|(measure|metric|num|numeric|double|float|tag)value(double)?",
    "name": r"(entity|statistic|item|tag|point)id|tagpath|measurement|measurename|quantity|property|datapoint"
    r"|(metric|field|tag|item|point|variable|parameter|param|signal)(name)?",
    "vague name": r"name|n|key|sensor(type)?|type|kind|topic|series|channel"
    r"|(sensor|channel|series|resource|display|reading|object|var)name",
    "device": r"(device|dev|host|node|station|machine|asset|meter|sensor|gateway)(id|eui)|device|devicename"
    r"|host|hostname|hosthost|instance|(device|host|node|station|machine|asset)name",
    "part": r"id|dev|node|station|machine|asset|meter|mac|serial(number)?|address|addr|imei|room|location"
    r"|site|zone|port|interface(name)?|iface|ifname|ifdescr|ifindex|disk|mount(point)?|core|container|pod",
    "unit": r"units?|u|uom|unitofmeasure(ment)?|engunits?|einheit",
    "quality": r"q|quality|qualitycode",
    "time": r"t|ts|time|timestamp|datetime|clock|lastchanged|lastupdated",
    "remark": r"ns|table|result|start|stop|index|row|valuetype|datatype|questionable|substituted|annotated"
    r"|(groups|applications|itemtags|attributes).*",
}
PATTERNS = {role: re.compile(pattern) for role, pattern in ROLES.items()}
WRAPPER = re.compile(r"^(data|payload|reading|measurement|record|event|body)\.(?=[^.]+$)")
NESTED_LABEL = re.compile(r"(tags|labels|metric)\.[^.]+")
MESSAGE_NUMBER = re.compile(r"(msg|message|packet|frame)(id|no|num|number|count|counter)|repeats?")
DATA_TYPE = re.compile(
    r"(?i)u?int\d*|integer|float\d*|double|number|numeric|bool|boolean|string|gauge|counter"
)
# Under any other key, such as `disk` or `room`, a number is a measurement.
NUMBERED = re.compile(r"(?i)(.*(id|eui|index|address|addr|serial|imei|mac|port|device)|node|station)")
MOST_CACHED_KEYS = 64


class Roles(msgspec.Struct, frozen=True):
    """Keys by what they hold. `devices` tell senders apart, and `parts` may do so."""

    value: str | None
    names: tuple[str, ...]
    sure: bool  # Some key can only be a reading's name.
    devices: tuple[str, ...]
    parts: tuple[str, ...]
    unit: str | None
    quality: str | None
    time: str | None
    sequences: tuple[str, ...]
    others: tuple[str, ...]
    plain: bool  # No key names a reading or a sender.

    def name_of(self, fields: Mapping[str, Any], taken: Collection[str] = ()) -> str | None:
        """The name of the one reading in these fields, or None if they are not such a record.

        >>> fields = {"host": "a", "itemid": 7, "name": "load", "type": 0, "value": 1.5}
        >>> roles_of(fields).name_of(fields)
        'load'
        """
        if not (self.value and self.names):
            return None
        for key in self.others:
            measured = not isinstance(fields[key], str) or (not self.sure and is_state_name(key))
            if measured and key not in taken:
                return None
        if any(type(fields[key]) is float for key in self.parts):
            return None
        return self.label(fields, taken)

    def label(self, fields: Mapping[str, Any], taken: Collection[str] = ()) -> str | None:
        """Text names a reading better than a number does."""
        names = {key: fields.get(key) for key in self.names if key not in taken}
        words = [
            name
            for key, name in names.items()
            if isinstance(name, str) and name and not name.isdecimal()
            if not (key.lower() == "type" and DATA_TYPE.fullmatch(name))
        ]
        numbers = [str(name) for key, name in names.items() if name is not None and role_of(key) == "name"]
        return ".".join(dict.fromkeys(words or numbers)) or None

    def value_of(self, fields: Mapping[str, Any]) -> Any:
        return None if self.quality and is_bad(fields.get(self.quality)) else fields.get(self.value or "")


def fingerprint(reading: Reading, sequences: tuple[str, ...]) -> int:
    """Equal for the repeats of one transmission. A digest, since the text in a reading may be large."""
    fields = reading.fields | dict.fromkeys(sequences) if sequences else reading.fields
    # Version 2 writes equal values alike.
    return hash(marshal.dumps(fields | {"time": None} if reading.echo else fields, 2))


def is_identity(key: str, value: object) -> bool:
    """Whether a value of one of the `devices` or `parts` can stand for a sender."""
    if type(value) is str and not value[-1:].isdecimal():
        return as_number(value) is None and not is_missing(value)
    return type(value) in (str, int) and (_is_numbered(key) or as_number(value) is None)


@lru_cache(maxsize=1024)
def _is_numbered(key: str) -> bool:
    return NUMBERED.fullmatch(key) is not None


def is_bad(quality: object) -> bool:
    """A number says nothing, since 0 is bad in classic OPC and good in OPC UA."""
    return quality is False or (isinstance(quality, str) and quality.lower().startswith(("bad", "false")))


@lru_cache(maxsize=8192)
def role_of(key: str) -> str:
    """
    >>> [role_of(key) for key in ("_value", "TagName", "deviceInfo.devEui", "switch:0.id", "flow")]
    ['value', 'name', 'device', 'remark', 'other']
    """
    whole = _letters(WRAPPER.sub("", key))
    if key == "__name__":
        return "name"
    if role := next((role for role, pattern in PATTERNS.items() if pattern.fullmatch(whole)), None):
        return role
    parent, _, last = key.rpartition(".")
    if parent and not re.search(r"[\d.]", parent) and PATTERNS["device"].fullmatch(_letters(last)):
        return "device"
    if NESTED_LABEL.fullmatch(key):
        return "vague name"
    kind = kind_by_name(key)
    if kind == SEQUENCE or MESSAGE_NUMBER.fullmatch(whole):
        return "sequence"
    return "remark" if kind in (CLOCK, IDENTIFIER) else "other"


def roles_of(keys: Collection[str]) -> Roles:
    return (_cached_roles if len(keys) <= MOST_CACHED_KEYS else _roles)(tuple(keys))


def _letters(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())


def _roles(keys: tuple[str, ...]) -> Roles:
    found: dict[str, list[str]] = {role: [] for role in (*ROLES, "sequence", "other")}
    for key in keys:
        found[role_of(key)].append(key)
    values, others = found["value"], found["other"]
    # In one order, however a sender or an export has arranged them.
    names = sorted([*found["name"], *found["vague name"]], key=lambda key: ("field" in key, _letters(key)))
    if entity := [key for key in names if _letters(key) == "entityid"]:  # Home Assistant
        names, values = entity, values or [key for key in others if key.lower() == "state"]
        others = [key for key in others if key not in values]
    # A `type` beside several measurements is more likely a state than a sender.
    owners = [key for key in names if values or _letters(key) not in ("type", "kind", "n")]
    return Roles(
        value=values[0] if len(values) == 1 else None,
        names=tuple(names),
        sure=bool(found["name"]),
        devices=tuple(sorted(found["device"])),
        parts=(*sorted(found["part"]), *owners),
        unit=next(iter(found["unit"]), None),
        quality=next(iter(found["quality"]), None),
        time=next(iter(found["time"]), None),
        sequences=tuple(found["sequence"]),
        others=tuple(others),
        plain=not (owners or found["device"] or found["part"] or (values and found["unit"])),
    )


_cached_roles = lru_cache(maxsize=256)(_roles)

"""The part of Sparkplug B's protocol buffer that holds single values."""

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from google.protobuf.message import DecodeError

from vigild.collectors.shared.readings import BadInputError

# Each message's fields by number, from the Sparkplug 3.0 specification. Text is taken as bytes, so that
# one name in another encoding does not cost the whole message.
SCHEMA = {
    "Payload": {1: "uint64 timestamp", 2: "Metric[] metrics"},
    "Template": {2: "Metric[] metrics", 5: "bool is_definition"},
    "Properties": {1: "bytes[] keys", 2: "Property[] values"},
    "Property": {3: "uint32 int_value"},
    "Metric": {
        1: "bytes name",
        2: "uint64 alias",
        3: "uint64 timestamp",
        4: "uint32 datatype",
        5: "bool is_historical",
        7: "bool is_null",
        9: "Properties properties",
        10: "uint32 int_value",
        11: "uint64 long_value",
        12: "float float_value",
        13: "double double_value",
        14: "bool boolean_value",
        15: "bytes string_value",
        18: "Template template_value",
    },
}
VALUES = ("double_value", "float_value", "int_value", "long_value", "boolean_value", "string_value")
SIGNED_BITS = {1: 8, 2: 16, 3: 32, 4: 64}  # By data type.
DATE_TIME = 13
BAD_QUALITIES = (0, 500)  # Bad and stale.


def _payload_class() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="sparkplug.proto")
    field_type: Any = descriptor_pb2.FieldDescriptorProto
    for message_name, fields in SCHEMA.items():
        message = file.message_type.add(name=message_name)
        for number, declaration in fields.items():
            kind, name = declaration.split()
            label = field_type.LABEL_REPEATED if kind.endswith("[]") else field_type.LABEL_OPTIONAL
            field, kind = message.field.add(name=name, number=number, label=label), kind.removesuffix("[]")
            field.type = getattr(field_type, "TYPE_MESSAGE" if kind in SCHEMA else f"TYPE_{kind.upper()}")
            if kind in SCHEMA:
                field.type_name = f".{kind}"
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Payload"))


Payload = _payload_class()


def decode(payload: bytes) -> Any:
    try:
        return Payload.FromString(payload)
    except DecodeError:
        raise BadInputError("malformed", f"not a Sparkplug B payload: {payload[:40]!r}") from None


def value_of(metric: Any, datatype: int) -> float | str | None:
    """None for a null, for a value of bad quality, and for a type such as a date, a file or a data set."""
    held = next(filter(metric.HasField, VALUES), None)
    if held is None or metric.is_null or datatype == DATE_TIME or _is_bad(metric.properties):
        return None
    value = getattr(metric, held)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if (bits := SIGNED_BITS.get(datatype)) and isinstance(value, int):
        half = 1 << bits - 1
        value = (value + half) % (2 * half) - half
    return float(value)


def _is_bad(properties: Any) -> bool:
    pairs = zip(properties.keys, properties.values, strict=False)
    return any(key == b"Quality" and value.int_value in BAD_QUALITIES for key, value in pairs)

# cython: boundscheck=True, wraparound=True, cdivision=False, infer_types=False
"""Pick the messages out of the bytes that an MQTT broker sends.

The client library takes so long over each message that a flood would be lost in the broker, uncounted.
"""

from vigild.collectors.shared.messages.payloads import MAX_PAYLOAD

MAX_HEAD = 1 << 17  # Room for the longest topic, and for properties.
MAX_PACKET = MAX_PAYLOAD + MAX_HEAD
KIND, PUBLISH, AGAIN, QOS, RETAIN = 0xF0, 0x30, 0x08, 0x06, 0x01

# A topic, a payload, the time of arrival, and whether the broker had retained it.
Message = tuple[bytes, bytes, float, bool]
# A message, the number to acknowledge it by or 0 for QoS 0, and whether the broker has sent it before.
Delivery = tuple[Message, int, bool]


class Frames:
    """`others` gathers the remaining packets, whole. One that is too large is skipped as it arrives."""

    def __init__(self, *, properties: bool) -> None:
        self.others = bytearray()
        self._properties = properties
        self._rest = b""
        self._skip = 0

    def feed(self, chunk: bytes, now: float) -> tuple[list[Delivery], list[int]]:
        """The messages that are now complete, and the numbers of those that were too large."""
        data, start = self._rest + chunk, self._skip
        largest = MAX_PACKET
        deliveries: list[Delivery] = []
        too_large: list[int] = []
        while start < len(data):
            try:
                size, body = _integer(data, start + 1)
            except IndexError:
                break
            flags, end = data[start], body + size
            if size > largest:
                if body + MAX_HEAD > len(data):
                    break
                too_large.append(self._delivery(flags, data, body, body + MAX_HEAD, now)[1])
            elif end > len(data):
                break
            elif flags & KIND == PUBLISH:
                deliveries.append(self._delivery(flags, data, body, end, now))
            else:
                self.others += data[start:end]
            start = end
        self._rest, self._skip = data[start:], max(0, start - len(data))
        return deliveries, too_large

    def _delivery(self, flags: int, data: bytes, body: int, end: int, now: float) -> Delivery:
        try:
            topic_end = start = body + 2 + (data[body] << 8 | data[body + 1])
            number = 0
            if flags & QOS:
                number, start = data[start] << 8 | data[start + 1], start + 2
            if self._properties:
                size, start = _integer(data, start)
                start += size
        except IndexError:
            start = end + 1
        if start > end:
            raise ConnectionError("the broker sent a damaged packet")
        message = data[body + 2 : topic_end], data[start:end], now, flags & RETAIN > 0
        return message, number, flags & AGAIN > 0


def _integer(data: bytes, start: int) -> tuple[int, int]:
    """A variable byte integer, and the position after it."""
    value = 0
    for shift in (0, 7, 14, 21):
        byte = data[start]
        start += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, start
    raise ConnectionError("the broker sent a damaged packet")

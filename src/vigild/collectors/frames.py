"""Pick the QoS 0 messages out of the bytes that an MQTT broker sends.

The client library takes so long over each message that a flood would be lost in the broker, uncounted.
"""

from vigild.collectors.payloads import MAX_PAYLOAD

MAX_PACKET = MAX_PAYLOAD + (1 << 17)  # Room for the longest topic, and for properties.
PUBLISH, RETAIN = 0x30, 0x01

# A topic, a payload, the time of arrival, and whether the broker had retained it.
Message = tuple[bytes, bytes, float, bool]


class Frames:
    """`others` gathers the remaining packets, whole. One that is too large is skipped as it arrives."""

    def __init__(self, *, properties: bool) -> None:
        self.others = bytearray()
        self._properties = properties
        self._rest = b""
        self._skip = 0

    def feed(self, chunk: bytes, now: float) -> tuple[list[Message], int]:
        """The messages that are now complete, and how many were too large."""
        data, start, messages, too_large = self._rest + chunk, self._skip, list[Message](), 0
        while start < len(data):
            try:
                size, body = _integer(data, start + 1)
            except IndexError:
                break
            end = body + size
            if size > MAX_PACKET:
                too_large += 1
            elif end > len(data):
                break
            elif data[start] | RETAIN == PUBLISH | RETAIN:
                messages.append((*self._split(data[body:end]), now, data[start] != PUBLISH))
            else:
                self.others += data[start:end]
            start = end
        self._rest, self._skip = data[start:], max(0, start - len(data))
        return messages, too_large

    def _split(self, body: bytes) -> tuple[bytes, bytes]:
        try:
            topic_end = start = 2 + (body[0] << 8 | body[1])
            if self._properties:
                start = sum(_integer(body, start))
        except IndexError:
            raise ConnectionError("the broker sent a damaged packet") from None
        return body[2:topic_end], body[start:]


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

"""An MQTT 5 broker that ends a connection at the first breach of its Receive Maximum, as HiveMQ does.

Mosquitto cannot show this: it answers each message before it reads the next.
"""

import socket
import threading
from contextlib import contextmanager, suppress

CONNECT, PUBLISH = 1, 3
RECEIVE_MAXIMUM_EXCEEDED = b"\xe0\x01\x93"


def _exactly(connection, size):
    if len(data := connection.recv(size, socket.MSG_WAITALL)) < size:
        raise ConnectionError
    return data


def _packet(connection):
    kind, size, shift = _exactly(connection, 1)[0] >> 4, 0, 0
    while (byte := _exactly(connection, 1)[0]) & 0x80:
        size, shift = size | (byte & 0x7F) << shift, shift + 7
    size |= byte << shift
    return kind, _exactly(connection, size) if size else b""


def _waiting(connection):
    with suppress(BlockingIOError):
        return connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)


def _serve(connection, maximum, topics, breaches):
    unanswered = []
    while True:
        kind, body = _packet(connection)
        if kind == CONNECT:
            connection.sendall(b"\x20\x06\x00\x00\x03\x21" + maximum.to_bytes(2))
        elif kind == PUBLISH:
            end = 2 + int.from_bytes(body[:2])
            unanswered.append((body[2:end].decode(), body[end : end + 2]))
        if len(unanswered) > maximum:
            breaches.append(len(unanswered))
            return connection.sendall(RECEIVE_MAXIMUM_EXCEEDED)
        threading.Event().wait(0.002)
        while unanswered and not _waiting(connection):
            topic, number = unanswered.pop(0)
            topics.append(topic)
            connection.sendall(b"\x40\x02" + number)


@contextmanager
def strict_broker(port, maximum):
    """Growing lists of the topics that were accepted, and of the breaches."""
    topics, breaches = [], []

    def accept():
        with suppress(OSError):
            while True:
                with server.accept()[0] as connection, suppress(ConnectionError):
                    _serve(connection, maximum, topics, breaches)

    with socket.create_server(("127.0.0.1", port)) as server:
        threading.Thread(target=accept, daemon=True).start()
        yield topics, breaches
        server.shutdown(socket.SHUT_RDWR)

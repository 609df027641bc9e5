"""An MQTT client made from the `[mqtt]` table, for the publisher and for collectors."""

import asyncio
import socket
import ssl
from typing import Any, Self

import aiomqtt
from aiomqtt.exceptions import MqttConnectError
from paho.mqtt.client import ConnectFlags
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from vigild.config.broker import BrokerSettings
from vigild.config.secrets import read_secret

KEEPALIVE = 30
UNSUPPORTED_VERSION, TAKEN_OVER = 0x84, 0x8E


class HungUpError(aiomqtt.MqttError):
    def __str__(self) -> str:
        return "the broker hung up without an answer: it may want TLS, or another client certificate"


class VersionError(aiomqtt.MqttError):
    def __str__(self) -> str:
        return 'the broker does not speak this protocol version: set version = "3.1.1"'


class LostError(aiomqtt.MqttError):
    """The broker ended a connection that it had accepted."""


class TakenOverError(LostError):
    pass


def shared_identifier(identifier: str) -> str:
    return (
        f"another daemon is connected as {identifier!r}: give each its own node, and client_id if that is set"
    )


class Client(aiomqtt.Client):
    """Fails cleanly, and at once, when it cannot connect, and keeps what the broker said as it did.

    This and its subclasses reach into aiomqtt and paho, whose versions are therefore pinned.
    """

    resumed = False  # The broker had kept the session.
    terms: Properties | None = None  # Its limits, in MQTT 5.
    ending: asyncio.Future[LostError]

    async def __aenter__(self) -> Self:
        self._welcome, self.ending = self._connected, self._loop.create_future()
        self._disconnected.add_done_callback(self._ended)
        try:
            return await super().__aenter__()
        except (aiomqtt.MqttError, asyncio.CancelledError) as error:
            # aiomqtt leaves the socket open, and a frozen broker would accept it on waking.
            self._client.disconnect()
            if isinstance(error, MqttConnectError) and error.rc == UNSUPPORTED_VERSION:
                raise VersionError from None
            raise

    def _on_connect(
        self, client: Any, userdata: Any, flags: ConnectFlags, reason_code: ReasonCode, properties: Any = None
    ) -> None:
        self.resumed, self.terms = flags.session_present, properties
        super()._on_connect(client, userdata, flags, reason_code, properties)

    def _on_disconnect(self, *arguments: Any, **options: Any) -> None:
        if self._welcome.done():
            super()._on_disconnect(*arguments, **options)
        else:  # aiomqtt would wait, and then report a timeout.
            self._welcome.set_exception(HungUpError())

    def _ended(self, disconnected: asyncio.Future[None]) -> None:
        cause = None if disconnected.cancelled() else disconnected.exception()
        if isinstance(cause, aiomqtt.MqttCodeError) and cause.rc == TAKEN_OVER:
            self.ending.set_result(TakenOverError(shared_identifier(self.identifier)))
        else:
            self.ending.set_result(LostError(f"the connection was lost: {cause or 'the broker closed it'}"))


def make_client[ClientT: Client](settings: BrokerSettings, kind: type[ClientT], **options: Any) -> ClientT:
    """A client for one attempt to connect. Raises OSError if a password or certificate cannot be read."""
    options.setdefault("timeout", settings.timeout)
    options.setdefault("keepalive", KEEPALIVE)
    options.setdefault("socket_options", [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)])
    return kind(
        settings.host,
        settings.port,
        username=settings.username,
        password=read_secret(settings.password_file, "mqtt-password"),
        protocol=aiomqtt.ProtocolVersion.V5 if settings.version == "5" else aiomqtt.ProtocolVersion.V311,
        tls_context=_tls_context(settings) if settings.tls else None,
        transport="websockets" if settings.websocket_path else "tcp",
        websocket_path=settings.websocket_path,
        **options,
    )


def _tls_context(settings: BrokerSettings) -> ssl.SSLContext:
    for path in filter(None, [settings.ca_file, settings.cert_file, settings.key_file]):
        path.open().close()  # OpenSSL's error would not say which file is missing.
    context = ssl.create_default_context(cafile=settings.ca_file)
    if settings.cert_file:
        # Without a password, OpenSSL would ask the terminal for that of an encrypted key.
        context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    return context

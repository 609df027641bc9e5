"""An MQTT client made from the `[mqtt]` table, for the publisher and for collectors."""

import socket
import ssl
from typing import Any, Self

import aiomqtt

from vigild.config.broker import BrokerSettings
from vigild.config.secrets import read_secret

KEEPALIVE = 30


class HungUpError(aiomqtt.MqttError):
    def __str__(self) -> str:
        return "the broker hung up without an answer: it may want TLS, or another client certificate"


class Client(aiomqtt.Client):
    """Fails cleanly, and at once, when it cannot connect."""

    async def __aenter__(self) -> Self:
        self._welcome = self._connected
        try:
            return await super().__aenter__()
        except aiomqtt.MqttError:
            # aiomqtt leaves the socket open, and a frozen broker would accept it on waking.
            self._client.disconnect()
            raise

    def _on_disconnect(self, *arguments: Any, **options: Any) -> None:
        if self._welcome.done():
            super()._on_disconnect(*arguments, **options)
        else:  # aiomqtt would wait, and then report a timeout.
            self._welcome.set_exception(HungUpError())


def make_client(settings: BrokerSettings, kind: type[Client] = Client, **options: Any) -> Client:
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

"""A connection to the broker that says when, and why, a message was not accepted."""

import asyncio
import ssl
from typing import Any, NoReturn

import aiomqtt
from aiomqtt.exceptions import MqttConnectError
from paho.mqtt.reasoncodes import ReasonCode

from vigild.config.mqtt import Client, HungUpError


class StrictClient(Client):
    """aiomqtt's own `publish` takes a refusal for success, and waits for a broker that is gone."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._answers: dict[int, asyncio.Future[ReasonCode]] = {}
        self._client.on_publish = self._answered

    def _answered(self, _client: Any, _data: Any, number: int, code: ReasonCode, _properties: Any) -> None:
        if (answer := self._answers.pop(number, None)) and not answer.done():
            answer.set_result(code)

    async def deliver(self, topic: str, payload: bytes, *, retain: bool) -> str | None:
        """Publish with QoS 1, and return the broker's reason if it refuses."""
        number = self._client.publish(topic, payload, qos=1, retain=retain).mid
        self._answers[number] = answer = self._loop.create_future()
        try:
            async with asyncio.timeout(self.timeout):
                code = await answer
        except TimeoutError:
            raise aiomqtt.MqttError("Operation timed out") from None
        return str(code) if code.is_failure else None

    async def lost(self) -> NoReturn:
        await asyncio.wait([self._disconnected])
        raise aiomqtt.MqttError(f"connection lost: {self._disconnected.exception()}")


def cause_of(error: Exception) -> str:
    """One of `health.BROKER_CAUSES`."""
    if isinstance(error, MqttConnectError | HungUpError):
        return "refused"
    if not isinstance(error, aiomqtt.MqttError):
        return "credentials"
    if isinstance(error.__context__, ssl.SSLError):
        return "tls"
    return "timeout" if "timed out" in str(error) else "unreachable"

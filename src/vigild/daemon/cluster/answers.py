"""One answer to a command, from those of all workers."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

import msgspec

from vigild.daemon.cluster.roster import COORDINATOR
from vigild.daemon.wire import Request
from vigild.errors import UserError


class Answer(msgspec.Struct):
    """A worker's result in its parts, and the duties that it was doing.

    It `knows` the stream that the command names, or has `failed` to save what the command did.
    """

    worker: str
    url: str | None
    duties: list[str]
    parts: list[Any] = []
    error: str | None = None
    knows: bool = False
    failed: bool = False


def check(request: Request) -> None:
    if request.command == "operate.save":
        raise UserError("the state is in JetStream: copy the vigild-* streams with nats stream backup")
    if request.command not in MERGERS and request.arguments.get("stream", "") is None:
        raise UserError("name a stream: see vigild status")


def merged(command: str, answers: list[Answer]) -> Any:
    """Workers that do not have a stream refuse. The one that has it gives the result, or the real cause."""
    for answer in answers:
        if answer.error and (answer.knows or answer.failed):
            raise UserError(answer.error)
    if results := [answer for answer in answers if answer.error is None]:
        return MERGERS.get(command, _only)(results)
    raise UserError(answers[0].error)


def _only(answers: list[Answer]) -> Any:
    return answers[0].parts[0]


def _joined(answers: list[Answer]) -> list[Any]:
    return [item for answer in answers for part in answer.parts for item in part]


def _by_stream(answers: list[Answer]) -> list[Any]:
    return sorted(_joined(answers), key=itemgetter("stream"))


def _silence(answers: list[Answer]) -> Any:
    facts = [answer.parts[0] for answer in answers]
    until = max(filter(None, (each["silenced_until"] for each in facts)), default=None)
    return facts[0] | {"streams": sum(each["streams"] for each in facts), "silenced_until": until}


def _status(answers: list[Answer]) -> Any:
    """The health is that of the worker that was asked, which comes first."""
    facts, streams, workers = answers[0].parts[0], [], []
    for answer in answers:
        own = [stream | {"worker": answer.worker} for part in answer.parts for stream in part["streams"]]
        streams += own
        if coordinates := COORDINATOR in answer.duties:
            facts = facts | {key: answer.parts[0][key] for key in ("situations", "notify", "outbox")}
        counts = {"partitions": len(answer.duties) - coordinates, "streams": len(own)}
        workers.append({"name": answer.worker, "url": answer.url, "coordinator": coordinates, **counts})
    set_aside = {name: why for answer in answers for name, why in answer.parts[0]["set_aside"].items()}
    return facts | {
        "streams": sorted(streams, key=itemgetter("name")),
        "set_aside": set_aside,
        "workers": workers,
    }


MERGERS: dict[str, Callable[[list[Answer]], Any]] = {
    "operate.status": _status,
    "operate.situations": _joined,
    "operate.silence": _silence,
    "operate.relearn_all": _by_stream,
    "operate.retire_all": _by_stream,
    "labels.labels": _by_stream,
    "labels.states": _by_stream,
}

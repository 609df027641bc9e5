"""Carries a command to every worker, and their answers back."""

import asyncio
import time
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import msgspec
from nats.aio.msg import Msg

from vigild.collectors.nats.connection import FAILURES, cause_of
from vigild.daemon.cluster.answers import Answer, check, merged
from vigild.daemon.cluster.link import Link
from vigild.daemon.cluster.member import Member
from vigild.daemon.control import replies
from vigild.daemon.wire import Reply, Request
from vigild.errors import UserError

if TYPE_CHECKING:
    from vigild.daemon.cluster.session import Session

STATUS = "operate.status"
ROLL_CALL = b""
QUICK_SECONDS = 5
TAKEOVER_SECONDS = 25
COMMAND_SECONDS = 25


class Relay:
    def __init__(self, member: Member, link: Link, session: Session) -> None:
        self._member, self._link, self._session = member, link, session

    async def listen(self) -> None:
        await self._link.client.subscribe(self._link.subject("ask", self._member.name), cb=self._answer)

    async def _answer(self, message: Msg) -> None:
        answer = Answer(self._member.name, self._member.url, self._session.working())
        if message.data != ROLL_CALL:
            await self._carry_out(message.data, answer)
        for piece in (*self._link.pieces(msgspec.json.encode(answer)), b""):
            await self._link.client.publish(message.reply, piece)

    async def _carry_out(self, data: bytes, answer: Answer) -> None:
        request = msgspec.json.decode(data, type=Request)
        answer.knows = (
            request.arguments.get("stream") or request.arguments.get("pattern")
        ) in self._member.homes
        # A long answer gives way to messages, which during a takeover would never let it finish.
        async with self._member.turn if self._session.is_catching_up() else nullcontext():
            async for line in replies(self._member, data):
                reply = msgspec.json.decode(line, type=Reply)
                answer.error = reply.error
                answer.parts.append(msgspec.json.decode(reply.result))
        if request.command != STATUS and answer.error is None:
            try:
                await self._session.commit(answer.duties)
            except (*FAILURES, UserError) as error:
                answer.error, answer.failed = (
                    f"it may not have been saved ({cause_of(error)}): try again",
                    True,
                )

    async def result(self, data: bytes) -> Any:
        request = msgspec.json.decode(data, type=Request)
        check(request)
        if request.command == STATUS:  # It is wanted most when something is wrong.
            answers = await self._ask_all(data, QUICK_SECONDS)
            if not answers:
                raise UserError("no worker has answered: try again")
            return merged(STATUS, answers) | {"unowned": sorted(self._unowned(answers))}
        deadline = time.monotonic() + TAKEOVER_SECONDS
        while unowned := self._unowned(await self._ask_all(ROLL_CALL, QUICK_SECONDS)):
            if time.monotonic() > deadline:
                raise UserError(f"nothing was done, since no worker has {min(unowned)}: see vigild status")
            await asyncio.sleep(0.5)
        answers = await self._ask_all(data, COMMAND_SECONDS)
        if self._unowned(answers) and not any(answer.knows for answer in answers):
            raise UserError("partitions moved meanwhile, so some streams may have been left out: try again")
        return merged(request.command, answers)

    def _unowned(self, answers: list[Answer]) -> set[str]:
        return self._session.all_duties() - {duty for answer in answers for duty in answer.duties}

    async def _ask_all(self, data: bytes, seconds: float) -> list[Answer]:
        workers = dict.fromkeys([self._member.name, *(beat.worker for beat in self._session.roster.beats)])
        answers = await asyncio.gather(*(self._ask(worker, data, seconds) for worker in workers))
        return [answer for answer in answers if answer]

    async def _ask(self, worker: str, data: bytes, seconds: float) -> Answer | None:
        client, pieces = self._link.client, []
        try:
            subscription = await client.subscribe(inbox := client.new_inbox())
            try:
                await client.publish(self._link.subject("ask", worker), data, inbox)
                while piece := (await subscription.next_msg(seconds)).data:
                    pieces.append(piece)
            finally:
                await subscription.unsubscribe()
            return msgspec.json.decode(b"".join(pieces), type=Answer)
        except (*FAILURES, msgspec.DecodeError):
            return None

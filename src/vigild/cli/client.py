"""Send a command to the daemon, or carry it out on the state if no daemon runs."""

import socket
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, overload

import msgspec

from vigild.config.loading import load
from vigild.config.settings import SYSTEM_STATE, Settings
from vigild.daemon.folder import DATABASE, InUseError, socket_address
from vigild.daemon.wire import Reply, Request
from vigild.errors import UserError

TIMEOUT = 60
ATTEMPTS = 10  # Each waits a second for the lock, which a starting daemon holds before it listens.


@dataclass(frozen=True, kw_only=True)
class Target:
    """Which daemon a command is for.

    Parameters
    ----------
    config
        The daemon's settings file. Default: /etc/vigild/vigild.toml, if it exists.
    state
        The daemon's state folder, instead of its settings file.
    """

    config: Path | None = None
    state: Path | None = None

    def folder(self) -> Path:
        return self.state or load(self.config, None).state_dir

    def settings(self) -> Settings:
        from vigild.daemon.settings import load_settings

        settings = Settings() if self.state and not self.config else load_settings(self.config)
        return msgspec.structs.replace(settings, state_dir=self.folder())


DEFAULT = Target()


@overload
def call[T](target: Target, command: str, result: type[T], /, **arguments: Any) -> T: ...
@overload
def call(target: Target, command: str, result: Any, /, **arguments: Any) -> Any: ...
def call(target: Target, command: str, result: Any, /, **arguments: Any) -> Any:
    """Call one of the daemon's `COMMANDS`, and decode what it returns as `result`."""
    [answer] = call_in_parts(target, command, result, **arguments)
    return answer


def call_in_parts[T](target: Target, command: str, part: type[T], /, **arguments: Any) -> Iterator[T]:
    """The same for a function that yields its answer."""
    try:
        request = msgspec.json.encode(Request(command, arguments))
    except UnicodeEncodeError:
        raise UserError("an argument is not valid UTF-8") from None
    with suppress(msgspec.DecodeError):  # A line that was cut off.
        for line in _exchange(target, request):
            reply = msgspec.json.decode(line, type=Reply)
            if reply.error is not None:
                raise UserError(reply.error)
            yield msgspec.json.decode(reply.result, type=part)
            if not reply.more:
                return
    raise UserError("the daemon could not carry out the command: see its log")


def _exchange(target: Target, request: bytes) -> Iterator[bytes]:
    folder = target.folder()
    for _ in range(ATTEMPTS):
        try:
            yield from _ask(folder, request)
            return
        except FileNotFoundError, ConnectionRefusedError:
            pass
        except PermissionError:
            raise UserError(f"{folder} belongs to another user: try again with sudo") from None
        except OSError as error:
            raise UserError(f"no answer from the daemon in {folder}: {error}") from None
        if not (folder / DATABASE).exists():
            hint = "use sudo" if folder != SYSTEM_STATE and SYSTEM_STATE.exists() else "start vigild run"
            raise UserError(f"there is no state in {folder}: {hint}, or give --config or --state")

        from vigild.daemon.control import answer_stopped

        try:
            yield from answer_stopped(target.settings(), request)
            return
        except InUseError:
            continue
    raise UserError(f"another vigild is using {folder}, but takes no commands: see its log")


def _ask(folder: Path, request: bytes) -> Iterator[bytes]:
    with socket.socket(socket.AF_UNIX) as channel, socket_address(folder) as address:
        channel.settimeout(TIMEOUT)
        channel.connect(address)
        channel.sendall(request)
        channel.shutdown(socket.SHUT_WR)
        with channel.makefile("rb") as answer:
            yield from answer

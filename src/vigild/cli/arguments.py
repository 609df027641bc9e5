"""The command line, which argparse reads as a command's signature and docstring describe it.

A parameter before `*` may be given by position or as an option, and one after it only as an option.
A list is an option that may be repeated. The fields of a dataclass are options of their own.
"""

import inspect
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, is_dataclass
from functools import cache, partial
from math import inf
from typing import Any

from vigild.config.annotations import parts_of

NUMBERS = {int: "a whole number", float: "a number"}


@dataclass(frozen=True)
class Option:
    """Says more about a parameter, in `Annotated`. A flag that is `negatable` also has a --no- form."""

    help: str = ""
    group: str | None = None
    short: str | None = None
    negatable: bool = False
    least: float = -inf
    above: float = -inf
    most: float = inf

    def number(self, kind: type, text: str) -> Any:
        try:
            number = kind(text)
        except ValueError:
            raise ArgumentTypeError(f"{text!r} is not {NUMBERS[kind]}") from None
        if not (self.least <= number <= self.most and number > self.above):
            limits = (">=", self.least), (">", self.above), ("<=", self.most)
            wanted = " and ".join(f"{sign} {limit:g}" for sign, limit in limits if abs(limit) != inf)
            raise ArgumentTypeError(f"must be {wanted or NUMBERS[kind]}")
        return number


def choose(parser: ArgumentParser, summaries: Mapping[str, str], words: Sequence[str]) -> str:
    """The command that the first word names. Help and mistakes end the process."""
    if words and words[0] in summaries:
        return words[0]
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in summaries.items():
        commands.add_parser(name, help=summary)
    parser.parse_args(words[:1])
    parser.print_help()
    raise SystemExit


def bind(program: str, command: Callable[..., None], words: Sequence[str]) -> partial[None]:
    """The command with its arguments, ready to call. Help and mistakes end the process."""
    parser = ArgumentParser(program, description=_documented(command)[0], allow_abbrev=False)
    _declare(parser, command)
    # Without `--`, options may stand between the other arguments.
    parsed = parser.parse_args(words) if "--" in words else parser.parse_intermixed_args(words)
    given = {name: value for name, value in vars(parsed).items() if value is not None}
    several: Sequence[object] = ()
    for name, parameter in inspect.signature(command).parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            several = given.pop(name, ())
        elif is_dataclass(kind := parameter.annotation) and isinstance(kind, type):
            given[name] = kind(**{key: given.pop(key) for key in kind.__dataclass_fields__ if key in given})
        elif f"--{name}" in given:
            if name in given:
                parser.error(f"{name.upper()} is given twice")
            given[name] = given.pop(f"--{name}")
        elif parameter.default is parameter.empty and name not in given:
            parser.error(f"{name.upper()} is required")
    return partial(command, *several, **given)


def _declare(parser: ArgumentParser, command: Callable[..., object]) -> None:
    helps, group = _documented(command)[1], cache(parser.add_argument_group)
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation) and isinstance(parameter.annotation, type):
            _declare(parser, parameter.annotation)
            continue
        parts = list(parts_of(parameter.annotation))
        option = next((part for part in parts if isinstance(part, Option)), Option())
        default = f" [default: {parameter.default}]" if type(parameter.default) in NUMBERS else ""
        text = (helps.get(name, option.help) + default).replace("%", "%%")
        flag, reading = f"--{name.replace('_', '-')}", _reading(parts, option)
        if parameter.kind is parameter.KEYWORD_ONLY:
            place = group(option.group) if option.group else parser
            place.add_argument(*filter(None, [option.short, flag]), default=None, help=text, **reading)
        elif parameter.kind is parameter.VAR_POSITIONAL:
            parser.add_argument(name, nargs="*", metavar=name.upper(), help=text, **reading)
        else:
            parser.add_argument(name, nargs="?", metavar=name.upper(), help=text, **reading)
            parser.add_argument(flag, dest=f"--{name}", help=SUPPRESS, **reading)


def _reading(parts: list[Any], option: Option) -> dict[str, Any]:
    """How argparse is to read a value."""
    if bool in parts:
        return {"action": BooleanOptionalAction if option.negatable else "store_true"}
    if choices := [part for part in parts if isinstance(part, str)]:
        return {"choices": choices}
    kind = next(part for part in parts if isinstance(part, type) and part is not list)
    return {
        "type": partial(option.number, kind) if kind in NUMBERS else kind,
        "action": "append" if list in parts else "store",
    }


def _documented(command: object) -> tuple[str, dict[str, str]]:
    """Its description, and each parameter's."""
    description, _, parameters = (inspect.getdoc(command) or "").partition("Parameters\n----------\n")
    found = re.findall(r"^(\w+)\n((?: +.*\n?)+)", parameters, re.MULTILINE)
    return description, {name: " ".join(text.split()) for name, text in found}

"""Read the settings file. Each error names the key and suggests the fix."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar, get_args

import msgspec

from vigild.config.nats import ServerSettings
from vigild.config.settings import Settings
from vigild.config.stream import Duration, StreamSettings
from vigild.errors import UserError

T = TypeVar("T")

SYSTEM_FILE = Path("/etc/vigild/vigild.toml")
TYPE_NAMES = {
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list in square brackets",
    "object": "a table",
}


class SettingsError(UserError):
    exit_code = 78  # EX_CONFIG: starting again will not help.


def load(path: Path | None, settings_type: Callable[[str], type[StreamSettings]] | None) -> Settings:
    """Read `path`, or else the system's file if there is one.

    `settings_type` gives the settings class of a source. Without it, the streams are left unread.
    """
    if path is None and SYSTEM_FILE.exists():
        path = SYSTEM_FILE
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
        return _settings(document, path.absolute().parent if path else None, settings_type)
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise SettingsError(f"{path}: save the file as UTF-8") from None
    except ValueError as error:
        raise SettingsError(f"{path}: {error}") from None


def _settings(
    document: dict[str, Any], folder: Path | None, settings_type: Callable[[str], type[StreamSettings]] | None
) -> Settings:
    tables = document.pop("streams", {"host": {"source": "host"}})
    settings = _convert(document, Settings, "", folder)
    if settings.signatures_dir and not settings.signatures_dir.is_dir():
        raise ValueError(f"signatures_dir: there is no folder {settings.signatures_dir}")
    if not isinstance(tables, dict) or not tables:
        raise ValueError("streams: write each one as a table, like [streams.host]")
    streams = {}
    if settings.cluster and settings_type:
        tables = {name: _shared(name, table, document["cluster"]) for name, table in tables.items()}
    if settings_type:
        streams = {name: _stream(name, table, folder, settings_type) for name, table in tables.items()}
    signatures_dir = settings.signatures_dir or (folder and folder / "signatures")
    return msgspec.structs.replace(settings, streams=streams, signatures_dir=signatures_dir)


def _shared(name: str, table: Any, cluster: dict[str, Any]) -> dict[str, Any]:
    """A cluster's table is read from the cluster's server."""
    if not isinstance(table, dict) or table.get("source") != "nats":
        raise ValueError(f'streams.{name}: workers share only source = "nats"; give this to another daemon')
    server = {key: cluster[key] for key in ServerSettings.__struct_fields__ if key in cluster}
    for key in table.keys() & ServerSettings.__struct_fields__:
        if table[key] != server.get(key):
            raise ValueError(f"streams.{name}.{key}: set it in [cluster], whose server all tables use")
    return table | server


def _stream(
    name: str, table: Any, folder: Path | None, settings_type: Callable[[str], type[StreamSettings]]
) -> StreamSettings:
    key = f"streams.{name}"
    if not name or "/" in name:
        raise ValueError(f'{key}: choose a name without "/", which marks discovered streams')
    if not isinstance(table, dict) or not isinstance(table.get("source"), str):
        raise ValueError(f'{key}: write it as a table [{key}] with a source, like source = "host"')
    try:
        kind = settings_type(table["source"])
    except UserError as error:
        raise ValueError(f"{key}.source: {error}") from None
    return _convert(table, kind, key, folder)


def _convert(table: dict[str, Any], kind: type[T], key: str, folder: Path | None) -> T:
    def decode(wanted: type, value: Any) -> Any:
        if wanted is object:
            return value
        if wanted is Duration:
            return Duration.parse(value)
        if wanted is not Path or not isinstance(value, str):
            raise TypeError("expected a path in quotes")
        return (folder or Path.cwd()) / Path(value).expanduser()

    try:
        return msgspec.convert(table, kind, dec_hook=decode)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        path = place.rstrip("`")
        raise ValueError(_explain(problem, f"{key}{path}".lstrip("."), _types_at(kind, path))) from None


def _explain(problem: str, key: str, types: list[Any]) -> str:
    """Put one of msgspec's messages in the terms of a TOML file."""
    key = key.replace("[...]", "")
    if found := re.fullmatch("Object contains unknown field `(.*)`", problem):
        known = [name for kind in types for name in getattr(kind, "__struct_encode_fields__", ())]
        return f"{key}.{found[1]}: unknown key; {_suggest(found[1], known)}".lstrip(".")
    if found := re.fullmatch("Object missing required field `(.*)`", problem):
        return f"{key}.{found[1]}: this key is required; add it to [{key}]"
    if problem.startswith("Invalid enum value"):
        choices = ", ".join(f'"{choice}"' for choice in types if isinstance(choice, str))
        return f"{key}: choose from {choices}"
    if problem.startswith("Expected"):
        problem = re.sub("`(.*?)`", _name_types, problem.replace("Expected", "expected", 1))
    return f"{key}: {problem}"


def _name_types(found: re.Match[str]) -> str:
    return " or ".join(TYPE_NAMES.get(name, name) for name in found[1].split(" | ") if name != "null")


def _suggest(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches  # Only a mistake needs it in memory.

    if close := get_close_matches(word, known, n=1):
        return f"did you mean {close[0]}?"
    return f"the keys here are {', '.join(known)}"


def _types_at(kind: Any, path: str) -> list[Any]:
    """Every type and literal value in the annotation that a path such as `.mqtt.version` leads to."""
    types = [kind]
    for name in re.findall(r"\.(\w+)", path):
        structs: list[Any] = [kind for kind in types if isinstance(kind, msgspec.StructMeta)]
        fields = [field for kind in structs for field in msgspec.structs.fields(kind)]
        types = [part for field in fields if field.encode_name == name for part in _parts(field.type)]
    return types


def _parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)

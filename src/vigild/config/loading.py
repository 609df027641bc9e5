"""Read the settings file."""

import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from vigild.config.conversion import convert
from vigild.config.nats import ServerSettings
from vigild.config.settings import Settings
from vigild.config.stream import StreamSettings
from vigild.errors import UserError

SYSTEM_FILE = Path("/etc/vigild/vigild.toml")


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
    settings = convert(document, Settings, "", folder)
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
    return convert(table, kind, key, folder)

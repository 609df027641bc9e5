"""Find a source by its name, importing no other."""

from importlib import import_module
from typing import Any

from vigild.collectors.protocol import Source
from vigild.errors import UserError

BUILT_IN = ("host", "mqtt", "nats", "pipe", "prometheus", "promql", "snmp", "vigild")
GROUP = "vigild.collectors"


def find_source(name: str) -> Source[Any]:
    if name in BUILT_IN:
        source = import_module(f"{GROUP}.{name}").source
    elif plug_in := _plug_ins().get(name):
        try:
            source = plug_in.load()
        except Exception as error:
            raise UserError(f"the plug-in {name!r} ({plug_in.value}) did not load: {error!r}") from error
    else:
        raise UserError(f"there is no source {name!r}: choose from {', '.join(source_names())}")
    if not isinstance(source, Source):
        raise UserError(f"the entry point of the plug-in {name!r} must name a {GROUP}.protocol.Source")
    return source


def source_names() -> list[str]:
    return sorted({*BUILT_IN, *_plug_ins()})


def _plug_ins() -> dict[str, Any]:
    from importlib.metadata import entry_points  # slow to import, and few daemons need it

    return {entry.name: entry for entry in entry_points(group=GROUP)}

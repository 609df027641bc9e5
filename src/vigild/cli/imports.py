"""Keep out of memory what libraries import, but a daemon seldom or never uses."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from threading import RLock
from types import ModuleType
from typing import Any

# By what imports them. Of a package, only `__init__` waits, so its modules can be imported one by one.
DEFERRED = {
    *("ctypes", "platform", "numpy.lib.format", "numpy.lib.scimath"),  # numpy
    *("numpy._core._add_newdocs", "numpy._core._add_newdocs_scalars"),  # They only attach docstrings.
    *("asyncio.sslproto", "structlog.threadlocal"),
    *("uvicorn", "logging.config"),  # uvicorn's command line brings click and multiprocessing.
    *("anyio", "anyio.abc", "http.client", "http.cookies"),  # starlette
    "prometheus_client",
}

_running = RLock()


class Deferred(ModuleType):
    """A module whose code runs once a name is asked of it. `importlib`'s lazy ones run at a second import."""

    def __getattr__(self, name: str) -> Any:
        with _running:
            if isinstance(loader := self.__loader__, Deferrer):
                self.__loader__ = loader = SourceFileLoader(loader.name, loader.path)
                loader.exec_module(self)
                self.__class__ = ModuleType  # type: ignore[assignment]
        return ModuleType.__getattribute__(self, name)


class Deferrer(SourceFileLoader):
    """Finds and loads the modules of `DEFERRED`."""

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, _: object = None, /) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in DEFERRED else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = cls(name, spec.loader.path)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        module.__class__ = Deferred


def defer_imports() -> None:
    sys.meta_path.insert(0, Deferrer)


def import_without(name: str, *optional: str) -> None:
    """Import a library as if these, which it takes up wherever it finds them, were not installed."""
    hidden = set(optional) - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    import_module(name)
    for each in hidden:
        del sys.modules[each]

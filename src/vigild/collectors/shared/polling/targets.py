"""Run one collector for each of a table's targets, so that a dead one holds up no other."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import Any, cast

from vigild.collectors.protocol import Context, Origin, Sample
from vigild.collectors.shared.polling.discovery import Target, TargetFiles
from vigild.config.stream import StreamSettings
from vigild.errors import text_of

LOOK_SECONDS = 1.0  # Between looks at the files.
LONGEST_PAUSE = 15.0
WAITING = 1000  # Samples.


class _TargetContext:
    """The table's context under the name of one target, with which its streams then start."""

    def __init__(self, context: Context, name: str) -> None:
        self._context = context
        self.name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._context, attribute)


class Targets[SettingsT: StreamSettings]:
    """`single` gives a target's name, and the settings of a table for it alone. It may raise ValueError."""

    def __init__(
        self,
        collect: Callable[[SettingsT, Context], AsyncGenerator[Sample]],
        single: Callable[[Target], tuple[str, SettingsT]],
        context: Context,
        interval: float,
    ) -> None:
        self._collect, self._single, self._context = collect, single, context
        self._pause = min(interval, LONGEST_PAUSE)
        self._samples: asyncio.Queue[Sample] = asyncio.Queue(WAITING)
        self._running: dict[str, tuple[SettingsT, asyncio.Task[None]]] = {}
        self._tags: dict[str, dict[str, str]] = {}
        self._problems: dict[str, str | None] = {}

    async def samples(self, addresses: Sequence[str], patterns: Sequence[Path]) -> AsyncGenerator[Sample]:
        files, look_at = TargetFiles(patterns), 0.0
        try:
            while True:
                if time.monotonic() >= look_at:
                    self._follow([*map(Target, addresses), *await asyncio.to_thread(files.targets)], files)
                    look_at = time.monotonic() + LOOK_SECONDS
                try:
                    async with asyncio.timeout(look_at - time.monotonic()):
                        sample = await self._samples.get()
                except TimeoutError:
                    continue
                if sample.origin and sample.origin.device in self._running:
                    yield sample
        finally:
            tasks = [task for _, task in self._running.values() if task.cancel()]
            await asyncio.gather(*tasks, return_exceptions=True)

    def _follow(self, targets: Iterable[Target], files: TargetFiles) -> None:
        wanted: dict[str, SettingsT] = {}
        problems, self._tags = list(files.problems), {}
        for target in targets:
            try:
                short, settings = self._single(target)
            except ValueError as error:
                problems.append(f"a target is refused: {error}")
                continue
            name = f"{self._context.name}/{short}"
            if wanted.setdefault(name, settings) != settings:
                problems.append(f"two targets are named {name}")
            self._tags[name] = self._tags.get(name, {}) | target.tags
        if problems and not wanted:
            raise ValueError(problems[0])
        for problem in problems:
            self._context.dropped("malformed", problem)
        for name in [name for name, (settings, _) in self._running.items() if wanted.get(name) != settings]:
            self._running.pop(name)[1].cancel()
        for name in wanted.keys() - self._running.keys():
            self._running[name] = wanted[name], asyncio.create_task(self._keep_polling(name, wanted[name]))
        self._problems = {name: self._problems.get(name) for name in wanted}
        self._context.targets(self._problems, complete=files.complete)

    async def _keep_polling(self, name: str, settings: SettingsT) -> None:
        context = cast(Context, _TargetContext(self._context, name))
        while True:
            try:
                async with aclosing(self._collect(settings, context)) as samples:
                    async for sample in samples:
                        own = sample.origin.tags if sample.origin else {}
                        sample.origin = Origin(name, self._tags[name] | own)
                        self._problems[name] = None
                        await self._samples.put(sample)
            except Exception as error:  # As the daemon does for a whole table.
                self._problems[name] = text_of(error)
            await asyncio.sleep(self._pause)


def check_targets(key: str, single: str, many: Sequence[str], file_sd: Sequence[Path]) -> None:
    if bool(single) == bool(many or file_sd):
        raise ValueError(f"set either {key} for one target, or {key}s or file_sd for many")

"""Decide what a sample is that has stayed far from every routine and awake category."""

from typing import TYPE_CHECKING


from vigild.art.tree import array_of
from vigild.art.tuning import handle
from vigild.detection.results import AlertKind

if TYPE_CHECKING:
    from vigild.detection.engine import Engine

T = handle()


def meet(engine: "Engine", leak: int) -> AlertKind | None:
    """Put the sample in a category, and return the alert that it calls for. `leak` is a feature, or -1."""
    memory, categories = engine.memory, engine.memory.categories
    gaps = engine.reporter.gaps(engine, leak)
    worst = gaps.worst
    if leak < 0 and engine.incident and engine.latest and gaps.fading(T.x1):
        memory.learn(engine.latest, 0, True)
        return None
    if leak < 0 and memory.novelty < T.x2 * engine.limit * (1 + engine.guard) and (step := engine.reporter.gaps(engine, -1, memory.nearest)) and engine.drift.is_leaking(step.worst, 0):
        memory.learn(memory.slot_of(memory.nearest), 0, True)
        return None

    visited = array_of(categories.records)[categories.current]
    if leak < 0 and visited.hold and categories.is_awake(categories.current) and memory.slot_of(memory.nearest) == categories.current:
        if memory.novelty < engine.limit * (1 + T.gamx / (1 + visited.samples / 300) ** 0.5):
            memory.learn(categories.current, 0, True)
            return None

    diagnosis = engine.diagnoser.diagnose(engine.reporter.describe(gaps))
    normal = diagnosis is not None and diagnosis.kind == "normal" and not diagnosis.alternatives
    kind: AlertKind | None = None
    if slot := memory.recall(T.x3):
        if not categories.is_awake(slot):
            categories.wake(slot, engine.clock.spacing)
            kind = None if engine.label or normal else "rare_category"
    elif normal:
        return None
    elif slot := memory.found(engine.clock.time, memory.ceiling()):
        categories.wake(slot, engine.clock.spacing)
        kind = "new_category"
    else:
        kind = "capacity"
    if slot:
        memory.learn(slot, 0, True)
        engine.latest = slot
    if kind:
        start = array_of(memory.tree.weights)[memory.familiar, worst]
        engine.drift.follow(worst, start, engine.pattern[worst], gaps.way(worst))
        engine.lead = worst
    return kind

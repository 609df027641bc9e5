"""The experiment of Bukhanov and Polyakov (2018): learning time of the ART-2m tree against flat ART-2.

Patterns have 10 inputs, uniform on (0, 1000]. The flat network gets the vigilance of the tree's last level.

artlib's ART2A compares a cosine with its vigilance, and ART-2 compares |r|, so equal numbers would not be
equally strict. Here both accept the same angle between a pattern and a prototype. ART-2's angle narrows as
a node's weights grow, so ART2A runs at both ends: the angle of a new node, and that of a converged one.
"""

import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from benchmarks._shared import cpu_seconds, table
from vigild.art import ART2, ART2m

LEVELS = 5  # The default.
COUNTS = (100, 300, 1_000, 3_000, 10_000, 30_000, 100_000)
LONG = 1_000_000
PEER_PATTERNS = 2_000
C, D = 0.1, 0.9
PLOT = Path(__file__).parents[1] / "docs" / "art2m.png"

Array = NDArray[np.float64]
Curve = list[tuple[float, int]]


def learning_curve(network: ART2 | ART2m, patterns: Array, counts: tuple[int, ...]) -> Curve:
    """The seconds so far and the categories, at each count of patterns."""
    curve, seconds = [], 0.0
    for part in np.split(patterns, counts)[:-1]:
        seconds += cpu_seconds(lambda part=part: network.partial_fit(part))
        curve.append((seconds, network.categories))
    return curve


def least_cosine(vigilance: float, length: float) -> float:
    """The cosine above which a node whose weights have this length resonates."""
    cosine, top_down = np.linspace(0, 1, 1_000_001), D * length
    p = np.sqrt(1 + top_down**2 + 2 * top_down * cosine)
    r = np.sqrt((1 + C) ** 2 + (C * top_down) ** 2 + 2 * (1 + C) * C * top_down * cosine) / (1 + C * p)
    return float(cosine[np.argmax(r >= vigilance)])


def on_a_long_stream(patterns: Array, levels: int) -> list[object]:
    (early, _), (late, categories) = learning_curve(ART2m(levels=levels), patterns, (COUNTS[-1], LONG))
    early, late = early / COUNTS[-1] * 1e6, late / LONG * 1e6
    return [levels, f"{early:.2f}", f"{late:.2f}", f"{late / early:.2f}", f"{categories:,}"]


def against_artlib(patterns: Array, levels: int) -> list[list[object]]:
    from artlib import ART2A

    tree = ART2m(levels=levels)
    own = cpu_seconds(lambda: tree.partial_fit(patterns))
    directions = patterns / np.linalg.norm(patterns, axis=1, keepdims=True)
    rows: list[list[object]] = []
    for node, length in (("new", D), ("converged", 1 / (1 - D))):
        cosine = least_cosine(tree.vigilances[-1], length)
        with warnings.catch_warnings(action="ignore"):  # artlib advises against its own ART2A.
            peer = ART2A(rho=cosine, alpha=1e-7, beta=D * (1 - D))
        seconds = cpu_seconds(lambda peer=peer: peer.partial_fit(directions))
        angle = f"{np.degrees(np.arccos(cosine)):.1f}° ({node})"
        times = f"{own * 1e3:,.1f}", f"{seconds * 1e3:,.0f}", f"{seconds / own:,.0f}"
        rows.append([levels, angle, tree.categories, peer.n_clusters, *times])
    return rows


def plot(curves: dict[str, Curve]) -> None:
    figure = Figure((9, 3.6), dpi=110, layout="constrained")
    for column, (axes, title) in enumerate(
        zip(figure.subplots(1, 2), ("CPU seconds", "categories"), strict=True)
    ):
        for name, curve in curves.items():
            axes.loglog(COUNTS, [point[column] for point in curve], "o-", label=name)
        axes.set(xlabel="patterns learned", ylabel=title)
        axes.grid(alpha=0.3)
        axes.legend(frameon=False)
    figure.suptitle("10 inputs, uniform on (0, 1000], at equal vigilance")
    figure.savefig(PLOT)


def main() -> None:
    patterns = 1000 * (1 - np.random.default_rng(0).random((LONG, 10)))
    network = ART2m(levels=LEVELS)
    tree = learning_curve(network, patterns, COUNTS)
    flat = learning_curve(ART2(vigilance=network.vigilances[-1]), patterns, COUNTS)
    plot({"ART-2, flat": flat, f"ART-2m, {LEVELS} levels": tree})
    table(
        f"A tree of {LEVELS} levels against a flat one at vigilance {network.vigilances[-1]:.5f}.",
        ["patterns", "tree ms", "flat ms", "times as fast", "tree categories", "flat categories"],
        [
            [f"{count:,}", f"{a * 1e3:,.1f}", f"{b * 1e3:,.1f}", f"{b / a:.1f}", f"{leaves:,}", f"{nodes:,}"]
            for count, (a, leaves), (b, nodes) in zip(COUNTS, tree, flat, strict=True)
        ],
    )
    table(
        "The tree on a long stream. The deeper it is, the more patterns become categories of their own.",
        ["levels", f"µs a pattern to {COUNTS[-1]:,}", f"to {LONG:,}", "ratio", f"categories at {LONG:,}"],
        [on_a_long_stream(patterns, levels) for levels in (LEVELS - 1, LEVELS, LEVELS + 1)],
    )
    if not find_spec("artlib"):  # It would hold back the lock file's numpy.
        print("To compare with artlib too: uv run --group bench --with artlib python -m benchmarks.art2m")
        return
    table(
        f"Against artlib's ART2A on {PEER_PATTERNS:,} patterns, at the angle of a new or a converged node.",
        ["levels", "angle", "tree categories", "ART2A categories", "tree ms", "ART2A ms", "times as fast"],
        [row for levels in (LEVELS - 1, LEVELS) for row in against_artlib(patterns[:PEER_PATTERNS], levels)],
    )


if __name__ == "__main__":
    main()

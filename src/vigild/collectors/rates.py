"""Turn totals that only grow into rates."""

from collections.abc import Mapping


class Rates:
    """Per-second rates by name. A first reading or a reset gives none, since any number would be made up.

    >>> rates = Rates()
    >>> [rates.rate("bytes", total, time) for time, total in enumerate([100, 130, 5, 25])]
    [None, 30.0, None, 20.0]
    """

    __slots__ = ("_last",)

    def __init__(self) -> None:
        self._last: dict[str, tuple[float, float]] = {}

    def rate(self, name: str, total: float, time: float, wrap: int | None = None) -> float | None:
        """`wrap` is the total at which the counter returns to zero, if it does."""
        last = self._last.get(name)
        self._last[name] = (total, time)
        if last is None or time <= last[1]:
            return None
        growth = total - last[0]
        # A short step across the top is a wrap. A long one is more likely a cleared counter.
        if wrap and growth < -wrap / 2:
            growth += wrap
        return growth / (time - last[1]) if growth >= 0 else None

    def update(self, totals: Mapping[str, float], time: float, wrap: int | None = None) -> dict[str, float]:
        """The rates of a whole reading. Counters that are not in it are forgotten."""
        rates = {
            name: rate
            for name, total in totals.items()
            if (rate := self.rate(name, total, time, wrap)) is not None
        }
        if len(self._last) > len(totals):
            self._last = {name: self._last[name] for name in totals}
        return rates

"""Give years to times that have none."""

from calendar import isleap
from datetime import datetime, timedelta

import numpy as np
from numpy.typing import NDArray

LEAP_YEAR = 2000  # Such times are first read as of this year, in which every date exists.
HALF_A_YEAR = 183 * 86400
HOUR = 3600


class Years:
    """The first rows end in the past twelve months, and a step of over half a year passes New Year."""

    def __init__(self) -> None:
        self.first: int | None = None
        self._year = 0
        self._latest = np.nan

    def date(self, seconds: NDArray[np.float64]) -> NDArray[np.float64]:
        """Move Unix times in `LEAP_YEAR` to their own years."""
        known = seconds[read := ~np.isnan(seconds)]
        if not len(known):
            return seconds
        steps = np.diff(known, prepend=self._latest)
        years = np.cumsum((steps < -HALF_A_YEAR).astype(int) - (steps > HALF_A_YEAR))
        pairs, places = np.unique(np.c_[years, known // HOUR * HOUR].astype(int), axis=0, return_inverse=True)
        hours = [(int(year), datetime.fromtimestamp(hour)) for year, hour in pairs]
        if self.first is None:
            self.first = self._year = _first_year(hours)
        shifts = (
            np.array([_in_year(hour, self._year + year).timestamp() for year, hour in hours]) - pairs[:, 1]
        )
        self._year, self._latest = self._year + int(years[-1]), known[-1]
        dated = seconds.copy()
        dated[read] = known + shifts[places.ravel()]
        return dated


def _first_year(hours: list[tuple[int, datetime]]) -> int:
    """`hours` are in order, each with the number of New Years since the first row."""
    now, (passed, last) = datetime.now(), hours[-1]
    year = now.year - passed - (_in_year(last, now.year) > now + timedelta(days=1))
    leap = next((passed for passed, hour in hours if (hour.month, hour.day) == (2, 29)), None)
    while leap is not None and not isleap(year + leap):
        year -= 1
    return year


def _in_year(moment: datetime, year: int) -> datetime:
    return moment.replace(year=year, day=1) + timedelta(days=moment.day - 1)

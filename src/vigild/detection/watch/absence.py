"""Notice activity that has come at these hours for two weeks, and today has not."""

from typing import Any

from vigild.detection.expect.rhythm import Rhythm
from vigild.detection.findings import Means
from vigild.detection.ordered import Ordered
from vigild.detection.tables import NAN

SPAN = 3  # hours that are taken together, since a job's start moves from night to night
LEAST_DAYS = 12
MOST_DAYS = 0.35  # the quantile of the days that it must have reached, which leaves out weekends
CLEAR = 4.5  # times the difference between days
PROMINENT = 0.3  # the share of the day's highest hour that it must reach
LEFT = 0.15  # the share of the activity under which it counts as absent
LIKE_CLOCKWORK = 80.0  # times the difference between days, from which twice as much may be left
LOW = 0.3  # the share of its range under which a feature can be idle
ordered = Ordered()


class Absences:
    def watch(self, rhythm: Rhythm, surprises: Any, scales: Any, rules: Any) -> Means:
        """At the end of an hour: each absent feature, with its mean of late and the usual one."""
        found = []
        for j in range(rhythm.table.size):
            now = self.mean(rhythm, j, 0)
            # Most hours are about as high as a week ago, and need no closer look.
            idle = now - scales.low[j] < LOW * (scales.high[j] - scales.low[j]) and rules.side[j] <= 0
            if idle and min(self.mean(rhythm, j, 14), self.mean(rhythm, j, 7)) - now > scales.wander[j] / 3:
                usual = self.missed(rhythm, j, now, scales.wander[j])
                if usual - now >= surprises.least[j]:
                    found.append((j, now, usual))
        return found

    def mean(self, rhythm: Rhythm, j: int, days_ago: int) -> float:
        return rhythm.mean(j, 24 * days_ago, SPAN)

    def missed(self, rhythm: Rhythm, j: int, now: float, wander: float) -> float:
        """The usual mean of these hours if today's lacks most of their activity, or else NaN."""
        idle_before = self.quietest(rhythm, j, 7)
        peak = ordered.quantile(1)
        idle = self.quietest(rhythm, j, 0)
        ordered.clear()
        for day in range(1, 15):
            ordered.add(self.mean(rhythm, j, day))
        least = min(self.mean(rhythm, j, 7), self.mean(rhythm, j, 14), ordered.quantile(MOST_DAYS))
        activity, difference = least - idle, ordered.quantile(0.8) - ordered.quantile(0.4)
        clear = (
            activity > max(CLEAR * difference, PROMINENT * (peak - idle_before), wander / 2)
            and ordered.counts[0] >= LEAST_DAYS
        )
        # A feature that has moved as a whole has not stopped.
        left = 2 * LEFT if activity > LIKE_CLOCKWORK * difference else LEFT
        stopped = abs(now - idle) < left * activity and abs(idle - idle_before) < LEFT * activity
        until_now = self.mean(rhythm, j, 1) > min(self.mean(rhythm, j, 8), least) - 2 * LEFT * activity
        return ordered.quantile(0.6) if clear and stopped and until_now else NAN

    def quietest(self, rhythm: Rhythm, j: int, days_ago: int) -> float:
        """The level of the quiet hours in the day before these ones. Leaves all of its hours in `ordered`."""
        ordered.clear()
        for hour in range(SPAN + 1, SPAN + 25):
            ordered.add(rhythm.past(j, -24 * days_ago - hour))
        return ordered.quantile(0.15)

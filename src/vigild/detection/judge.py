"""Act on what the stages have found: excuse it, give it a category, and have it reported.

Most samples never come here.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from vigild.detection import policy
from vigild.detection.diagnosis.diagnoser import Diagnoser
from vigild.detection.findings import Finding
from vigild.detection.habits import Excuse, Habits
from vigild.detection.reporter import Reporter
from vigild.detection.results import Alert, Deviation, Severity
from vigild.detection.stages import Stages
from vigild.detection.stored import current
from vigild.detection.symptoms import EARLIER, Spell, Spells
from vigild.detection.tables import REPORTED, SILENCE
from vigild.detection.tuning import HOUR, Tuning
from vigild.detection.watch import stoppages

HAS_JOBS = 0.7  # burstiness
LABEL_LEEWAY = 1.3  # times its size that a state with a normal label may grow before it is looked at again


class Judge:
    """`upset` is the slot of the category that the latest news brought. It takes in what follows."""

    def __init__(self, tuned: Tuning, stages: Stages, diagnoser: Diagnoser) -> None:
        self.critical, self.calm, self.lasting = tuned.critical, tuned.calm, tuned.lasting
        self.blip, self.growth, self.clear = tuned.blip, tuned.growth, tuned.clear
        self.stages, self.diagnoser, self.habits = stages, diagnoser, Habits(tuned)
        self.reporter = Reporter(tuned, stages, diagnoser, self.habits)
        self.incidents = self.reporter.incidents
        self.alerts: list[Alert] = []  # until they are collected
        self.warm = self.frozen = self.silent = False
        self.incident = self.upset = self.upset_at = 0
        self.absent_until = self.noticed_at = -np.inf
        self.tolerated = 0.0  # seconds up to which the present silence is known to be routine

    def collect(self) -> tuple[Alert, ...]:
        alerts, self.alerts = tuple(self.alerts), []
        return alerts

    def end_warmup(self) -> None:
        self.stages.end_warmup()
        self.warm = True

    def consider(self, spells: Spells | None, taught: bool) -> None:
        """Take a sample that is, or follows, anything out of the ordinary."""
        stages, remark = self.stages, ""
        if not self.frozen:
            for spell in spells or ():
                remark = self.close(spell) or remark
            if stages.surprises.longest_run == self.calm:
                stages.accept_returns()
        if stages.news > 1:
            self.excuse()
        if self.needs_category() or stages.news > 1:
            self.announce(taught)
        if self.warm:
            self.follow_up(taught, remark)

    def follow_up(self, taught: bool, remark: str) -> None:
        if self.diagnoser.is_fault() and not taught:
            culprits = self.take_on()
            if culprits or not self.incidents.has_named(self.diagnoser.name()):
                self.raise_alerts(self.reporter.symptoms("known_fault", culprits, "critical"))
        if not self.frozen:
            self.heed_watchers()
            self.escalate()
        self.follow_incident(remark)

    def close(self, spell: Spell) -> str:
        """Returns a remark for the incident's end, if the symptom has stayed for good."""
        self.habits.note(spell, self.incident, self.incidents.has_named(None))
        if not spell.stayed:
            return ""
        self.stages.accept(spell.feature, True)
        return f"The present level of {self.stages.explainer.names[spell.feature]} is taken as usual."

    def excuse(self) -> None:
        """Take out of the news what a normal label, a return to an older level or a habit accounts for."""
        stages, normal = self.stages, self.diagnoser.is_normal()
        symptoms, clock = stages.symptoms, stages.clock
        for j in stages.culprits():
            offset = stages.surprises.columns.offset[j]
            if self.diagnoser.is_harmless(j, normal):
                symptoms.excuse(j, offset, LABEL_LEEWAY * abs(offset), np.inf, clock, stages.away())
                symptoms.hold(j)
            elif self.frozen or self.diagnoser.is_fault():
                continue
            elif stages.has_returned(j):
                symptoms.excuse(j, offset, self.growth * abs(offset), np.inf, clock, stages.away())
            elif excuse := self.habit_of(j, offset):
                self.upset = excuse.category or self.upset
                symptoms.excuse(
                    j, offset, excuse.limit, excuse.until, clock, stages.away() or excuse.category
                )
                self.give_notice(excuse, stages.explainer.deviations(j)[:1])
        if stages.weigh_news() > 1 and self.warm and not (self.frozen or self.diagnoser.is_fault()):
            self.doubt()

    def habit_of(self, j: int, offset: float) -> Excuse | None:
        """A stream of bursts is likely to have jobs, but a flag is never one of them."""
        stages, clock = self.stages, self.stages.clock
        has_jobs = stages.scales.burstiness > HAS_JOBS and stages.readings.columns.counted[j] > 0
        return self.habits.excuse(
            j, offset, clock.time, stages.symptoms.has_excused(), clock.elapsed, has_jobs
        )

    def doubt(self) -> None:
        """In a stream of bursts that has had a blip, a symptom may have to last."""
        stages, clock, culprits = self.stages, self.stages.clock, self.stages.culprits()
        wait = self.blip if stages.is_unsettled() else self.blip / 2 if self.is_ripple(culprits) else 0.0
        if wait and clock.spacing < self.blip and self.habits.has_blips(clock.time):
            for j in culprits:
                if stages.readings.columns.counted[j] and not stages.symptoms.columns.state[j]:
                    stages.symptoms.doubt(j, stages.surprises.columns, clock, wait, stages.away())
            stages.weigh_news()

    def is_ripple(self, culprits: list[int]) -> bool:
        """Several features of a stream of bursts have moved at once, and none of them clearly."""
        for j in culprits:
            if self.stages.surprises.columns.strength[j] > self.clear:
                return False
        return len(culprits) > 1 and self.stages.scales.burstiness > HAS_JOBS

    def give_notice(self, excuse: Excuse, features: tuple[Deviation, ...]) -> None:
        if excuse.category:
            self.stages.states.set_routine(excuse.category, True)
        if excuse.incident and self.warm and abs(self.stages.clock.time - self.noticed_at) > HOUR:
            self.noticed_at = self.stages.clock.time
            self.alerts += self.reporter.notice(excuse, features)

    def needs_category(self) -> bool:
        """Whether the sample has for too long resonated with none. One that follows from news joins that."""
        stages, states, symptoms = self.stages, self.stages.states, self.stages.symptoms
        if states.slot or self.frozen or not stages.scaled:
            return False
        age = stages.clock.samples - self.upset_at
        follows = self.upset != 0 and symptoms.active > 0 and (stages.news <= 1 or age < self.lasting)
        foreign = symptoms.reported > 0 and self.upset != states.home and states.is_routine(self.upset)
        settling = (
            stages.news <= 1 and age < EARLIER and self.upset != states.home and not stages.has_flipped()
        )
        if follows and not foreign and (settling or states.is_akin(self.upset)):
            states.join(self.upset)
            return False
        all_excused = symptoms.active and not symptoms.reported
        return not all_excused and (states.misses >= self.lasting or not states.count())

    def announce(self, taught: bool) -> None:
        stages, states = self.stages, self.stages.states
        if not states.slot and stages.news > 1 and not self.frozen:
            stages.join_returned()
        slot = states.slot
        stays = slot == states.home or (slot == self.upset and stages.symptoms.reported > 0)
        familiar = slot != 0 and (stays or states.is_routine(slot))
        founded = not (slot or self.frozen) and states.found(stages.clock.time, not self.warm) != 0
        if states.slot != states.home:
            self.upset, self.upset_at = states.slot, stages.clock.samples
        kind = policy.kind_of_alert(slot != 0, familiar, founded, self.diagnoser.is_fault() and not taught)
        if kind == "known_fault" and self.warm:
            return
        culprits = self.take_on()
        if self.warm and not self.frozen and (stages.follow_creep(culprits) or founded):
            self.raise_alerts(self.reporter.symptoms(kind, culprits, self.severity(stages.news)))

    def take_on(self) -> list[int]:
        """Make symptoms of the features that are news, and return those."""
        stages = self.stages
        culprits = stages.culprits()
        for j in culprits:
            stages.symptoms.report(j, stages.surprises.columns, stages.clock, stages.away())
            if self.diagnoser.is_fault():
                stages.symptoms.hold(j)
        return culprits

    def escalate(self) -> None:
        stages = self.stages
        told = self.incident != 0 and stages.symptoms.active == stages.symptoms.reported
        large = told and stages.evidence >= self.critical and not self.incidents.is_critical()
        if large and self.severity(stages.evidence) == "critical":
            self.raise_alerts(self.reporter.symptoms("unexpected", [], "critical", "It has grown."))

    def severity(self, score: float) -> Severity:
        """In an unsettled stream, a large burst is more likely a job than a fault."""
        if score <= 1:
            return "info"
        return "warning" if score < self.critical or self.stages.is_unsettled() else "critical"

    def heed_watchers(self) -> None:
        stages = self.stages
        if stages.watchers_called:
            self.report_stoppages(stoppages.of_watchers(stages))
        if stages.symptoms.overdue:
            for late in stoppages.of_overdue_jobs(stages):
                for j in late.features:
                    stages.symptoms.set_state(j, REPORTED)
                self.report_stoppages([late])
        if stages.hour_ended:
            jobs = [] if stages.symptoms.active else self.habits.missed(stages.clock.time)
            absent, shifted = stages.watch_hours()
            found = absent or jobs or shifted
            if found and self.report_stoppages(stoppages.of_hours(stages, absent, jobs, shifted)):
                self.absent_until = stages.clock.time + 1.5 * HOUR

    def report_stoppages(self, found: Iterable[stoppages.Stoppage]) -> bool:
        """Returns whether any of them is a fault."""
        faults = [self.raise_alerts(self.reporter.stoppage(each)) for each in found]
        return any(faults)

    def idle(self, seconds: float, time: float) -> None:
        clock = self.stages.clock
        if seconds < max(clock.patience(), self.tolerated) or self.silent:
            return
        if excuse := self.habits.excuse(SILENCE, seconds, clock.time, False, np.inf, False):
            self.give_notice(excuse, ())
        else:
            found = Finding(kind="no_data", time=time, seconds=seconds)
            self.silent = self.raise_alerts(self.reporter.unless_normal(found, SILENCE))
        self.tolerated = 1.05 * seconds

    def end_silence(self) -> None:
        clock = self.stages.clock
        if clock.pause and not self.frozen:
            began = clock.time - clock.pause
            excused = self.habits.excuse(SILENCE, clock.pause, began, False, np.inf, False) is not None
            spell = Spell(SILENCE, began, clock.time, clock.pause, 0, excused)
            self.habits.note(spell, self.incident if self.silent else 0, False)
        if self.silent:
            self.diagnoser.archive.end_silence(self.incident, clock.pause or clock.passed)
            self.incidents.unsay("no_data")
        self.silent, self.tolerated = False, 0

    def follow_incident(self, remark: str) -> None:
        if self.incident:
            stages = self.stages
            watched = (
                stages.is_stopped() or stages.clock.time < self.absent_until or self.diagnoser.is_fault()
            )
            troubled, showing = (
                watched or stages.symptoms.reported > 0,
                watched or stages.symptoms.showing > 0,
            )
            self.raise_alerts(self.incidents.follow(stages.clock.stamp, troubled, showing, remark))

    def raise_alerts(self, alerts: Sequence[Alert] | None) -> bool:
        """Returns False for None, which is what comes of something normal."""
        if alerts:
            self.alerts += alerts
            self.incident = self.incidents.open.id if self.incidents.open else 0
        return alerts is not None

    def save(self) -> list[Any]:
        own = current.Judge(
            self.warm, self.silent, self.upset, self.upset_at, self.absent_until, self.noticed_at
        )
        return [own, self.habits.save(), self.incidents.save()]

    def load(self, saved: dict[type, Any], frozen: bool) -> None:
        """A frozen judge starts with no incident."""
        own, incidents = saved[current.Judge], saved[current.Incidents]
        self.warm, self.frozen, self.upset, self.upset_at = own.warm, frozen, own.upset, own.upset_at
        self.habits.load(saved[current.Habits])
        self.incidents.load(current.Incidents(incidents.next_id, False, None) if frozen else incidents)
        if not frozen:
            self.silent, self.absent_until, self.noticed_at = own.silent, own.absent_until, own.noticed_at
            self.incident = incidents.open.id if incidents.open else 0

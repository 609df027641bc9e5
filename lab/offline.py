"""Play a recording through a Detector, labelling as an operator would."""

from lab.recording import Recording
from lab.scoring import VIEWS, Score, incident_to_label
from vigild import Detector
from vigild.detection.results import Alert


def replay(recording: Recording, view: str = "all", unlabelled: str | None = None) -> Score:
    detector = Detector(ignore=VIEWS[view])
    alerts: list[Alert] = []

    def play(after: float, until: float) -> None:
        rows = (after < recording.times) & (recording.times <= until)
        verdicts = detector.observe_many(recording.rows[rows], recording.times[rows], names=recording.names)
        alerts.extend(alert for _, alert in verdicts.alerts)

    episodes = recording.episodes()
    play(0, episodes[0].start if episodes else recording.times[-1])
    for episode in episodes:
        play(episode.start, episode.until)
        if incident := incident_to_label(episode, alerts, unlabelled):
            detector.diagnoser.label(episode.fault, "fault", incident=incident)
    return Score(recording, alerts, unlabelled)

import numpy as np
import pytest

from tests.diagnosis.plant import BACKUP, LEAK, LOSS, NAMES, START, Plant, alerts, names
from vigild import Detector
from vigild.detection.diagnosis.archive import UNLABELLED_ROWS
from vigild.detection.diagnosis.labels import kind_of


@pytest.fixture
def plant():
    return Plant()


@pytest.mark.parametrize("by", ["incident", "category"])
@pytest.mark.parametrize("strength", [0.4, 1, 2.5])
def test_one_label_names_the_fault_when_it_returns_and_only_while_it_lasts(plant, by, strength):
    first = plant.teach("loss", LOSS, by=by, note="check the cable")
    verdicts = plant.incident(LOSS, strength)
    assert names(verdicts) == {"loss"}
    assert names(plant.after) == {None}
    [alert] = alerts(verdicts, "known_fault")
    assert (alert.diagnosis.source, alert.diagnosis.note) == ("label", "check the cable")
    assert alert.diagnosis.confidence > 0.7
    assert alert.diagnosis.last_seen == pytest.approx(first.time, abs=5)


@pytest.mark.parametrize("scale", [1e-9, 1e12])
def test_units_do_not_matter(scale):
    plant = Plant(scale=scale)
    plant.teach("loss", LOSS)
    assert names(plant.incident(LOSS, 0.5)) == {"loss"}


@pytest.mark.parametrize(
    "state",
    [
        LEAK,
        {"traffic": -900, "packets": -90},
        {"traffic": 3000, "cpu": 200},
        {**BACKUP, "cpu": 300, "memory": 60},
    ],
    ids=["apart", "opposite", "half alike", "more"],
)
@pytest.mark.parametrize("history", [0, 40, 400])
def test_an_unlike_state_is_unknown(plant, state, history):
    if history:
        plant.play(BACKUP, history, label="backup")
        plant.play(count=200)
    else:
        plant.teach("backup", BACKUP)
    assert names(plant.incident(BACKUP, 0.6)) == {"backup"}
    assert names(plant.after) == {None}
    assert names(plant.incident(state), 0) == {None}


def test_a_normal_state_stays_quiet_but_hides_nothing(plant):
    plant.teach("backup", BACKUP, "normal")
    for strength in (1, 0.6, 1.5):
        assert not alerts(plant.incident(BACKUP, strength)) + alerts(plant.after)
    assert alerts(plant.incident(BACKUP, 10))
    plant.play(BACKUP, 100)
    assert alerts(plant.play(BACKUP | LEAK | LOSS, 10))


def test_labels_never_claim_routine(plant):
    for name, state in {"loss": LOSS, "backup": BACKUP, "leak": LEAK}.items():
        plant.teach(name, state)
    assert names(plant.play(count=20_000)) == {None}


def test_a_routine_category_can_be_labelled_and_takes_no_fault_with_it(plant):
    plant.play(LOSS, label="loss")
    plant.incident(LOSS)
    routine = plant.play().category[-1]
    assert plant.diagnoser.label_of(routine) is None
    plant.diagnoser.label("idle", "normal", category=routine)
    assert "idle" in names(plant.play())
    assert names(plant.incident(LOSS)) == {"loss"}
    assert alerts(plant.incident(LEAK))


def test_one_fault_can_follow_another_at_once(plant):
    plant.teach("loss", LOSS)
    plant.teach("leak", LEAK)
    plant.play(LOSS, 100)
    assert names(plant.play(LEAK)) == {"leak"}


def test_strength_alone_can_tell_two_labels_apart(plant):
    plant.teach("warm", {"cpu": 40})
    plant.teach("hot", {"cpu": 160})
    assert names(plant.incident({"cpu": 45})) == {"warm"}
    assert names(plant.incident({"cpu": 150})) == {"hot"}


def test_a_category_labels_its_own_part_of_an_incident(plant):
    first = alerts(plant.play(LOSS))[0]
    plant.incident(LEAK)
    plant.diagnoser.label("loss", "fault", category=first.category)
    assert names(plant.incident(LOSS, 2)) == {"loss"}
    assert names(plant.incident(LEAK)) == {None}


def test_an_incident_can_be_labelled_while_it_is_open(plant):
    first = alerts(plant.play(LOSS, 8))[0]
    plant.diagnoser.label("loss", "fault", incident=first.incident)
    assert names(plant.incident(LOSS)) == {"loss"}
    assert names(plant.incident(LOSS, 0.5)) == {"loss"}


def test_teaching_more_labels_erodes_none(plant):
    states = [
        {name: sign * 40 * usual}
        for name, usual in zip(NAMES, (50, 5, 1, 2, 1), strict=False)
        for sign in (1, -1)
    ]
    for number, state in enumerate(states):
        plant.teach(f"fault {number}", state)
    assert [names(plant.incident(state)) for state in states] == [{f"fault {n}"} for n in range(len(states))]


def test_a_correction_leaves_no_trace_and_a_removed_label_names_nothing(plant):
    first = plant.teach("typo", LOSS, by="category")
    plant.diagnoser.label("loss", "fault", incident=first.incident)
    assert [label.name for label in plant.diagnoser.labels()] == ["loss"]
    assert plant.diagnoser.label_of(first.category) == "loss"
    assert names(plant.incident(LOSS)) == {"loss"}
    plant.diagnoser.unlabel("loss")
    assert names(plant.incident(LOSS), 0) == {None}
    assert plant.diagnoser.labels() == []


def test_a_stream_opens_after_the_label_that_it_showed_was_removed(plant):
    plant.teach("loss", LOSS)
    assert names(plant.play(LOSS)) == {"loss"}
    plant.diagnoser.unlabel("loss")
    plant.restart()
    assert plant.detector.status().label is None
    assert names(plant.play(LOSS), 0) == {None}


def test_labels_and_unlabelled_incidents_survive_a_restart(plant):
    plant.teach("loss", LOSS)
    leak = alerts(plant.incident(LEAK))[0]
    plant.restart()
    plant.diagnoser.label("leak", "fault", incident=leak.incident)
    assert names(plant.incident(LOSS, 2)) == {"loss"}
    assert names(plant.incident(LEAK, 2)) == {"leak"}


def test_a_label_outlives_a_late_feature(plant):
    plant.teach("loss", LOSS)
    rows = np.vstack([plant.rows(count=400), plant.rows(LOSS)])
    times = plant.time + np.arange(len(rows))
    verdicts = plant.detector.observe_many(np.c_[rows, np.full(len(rows), 7)], times, names=[*NAMES, "late"])
    assert names(verdicts, 403) == {"loss"}
    assert plant.diagnoser.signature("loss").high


def test_history_teaches_faults_that_only_break_a_relation_or_stick(plant):
    def loosened():
        rows = plant.rows(count=300)
        rows[:, 1] = np.roll(rows[:, 1], 100)
        return rows

    def stuck():
        rows = plant.rows(count=300)
        rows[:, 3] = 30
        return rows

    plant.play(count=300, label="normal")
    plant.feed(loosened(), "loose")
    plant.feed(stuck(), "stuck")
    plant.restart()
    for rows, name in ((plant.rows(count=300), "normal"), (loosened(), "loose"), (stuck(), "stuck")):
        assert np.mean(plant.feed(rows).label[64:] == name) > 0.95  # Once the window has filled.


def test_a_fault_labelled_in_the_warm_up_is_learned_apart_from_routine():
    plant = Plant()
    plant.detector = Detector(warmup=200, signatures=())
    plant.play(count=100, label="normal")
    plant.play(LOSS, label="loss")
    plant.play(count=200, label="normal")
    assert names(plant.play(count=50), 20) == {"normal"}
    assert names(plant.play(LOSS), 5) == {"loss"}


def test_a_batch_gets_the_labels_of_single_samples():
    batch, single = Plant(), Plant()
    for plant in (batch, single):
        plant.teach("loss", LOSS)
    rows = np.vstack([batch.rows(LOSS), batch.rows(count=90), batch.rows(LEAK), batch.rows(LOSS, strength=2)])
    one_by_one = [single.detector.observe(row, single.time + at).label for at, row in enumerate(rows)]
    assert batch.feed(rows).label.tolist() == one_by_one


@pytest.mark.parametrize("features", [1, 1000])
def test_streams_of_any_width_can_be_labelled(features):
    random = np.random.default_rng(0)
    detector = Detector(warmup=300, signatures=())
    rows = random.standard_normal((2600, features))
    rows[2200:2230, 0] += 60
    rows[2500:2530, 0] += 40
    times = START + np.arange(2600)
    alert = alerts(detector.observe_many(rows[:2400], times[:2400]), "new_category")[0]
    detector.diagnoser.label("spike", "fault", incident=alert.incident)
    labels = detector.observe_many(rows[2400:], times[2400:]).label
    assert set(labels[103:130]) == {"spike"}
    assert set(labels[:100]) | set(labels[133:]) == {None}


def test_wild_values_do_no_lasting_harm(plant):
    plant.teach("loss", LOSS)
    plant.feed(np.array([[1e308, -1e308, np.nan, np.inf, 0, 1e-320]] * 20))
    plant.play(count=600)
    assert names(plant.incident(LOSS)) == {"loss"}


def test_recordings_are_bounded_and_labelled_ones_are_kept(plant):
    plant.teach("loss", LOSS)
    for number in range(80):
        plant.incident({"cpu": -100, "memory": 40 * (number % 2)}, count=100)
    clips = [part for name, part in plant.detector.snapshot().items() if name.startswith("diagnosis/clip/")]
    assert sum(map(len, clips)) < 2 * UNLABELLED_ROWS * (4 * len(NAMES) + 8)
    plant.restart()
    assert names(plant.incident(LOSS)) == {"loss"}


def test_a_quiet_minute_rewrites_no_clip(plant):
    plant.teach("loss", LOSS)
    before = plant.detector.snapshot()
    plant.play(count=60)
    clips = {name: part for name, part in before.items() if name.startswith("diagnosis/clip/")}
    assert clips
    assert clips.items() <= plant.detector.snapshot().items()


@pytest.mark.parametrize(
    ("name", "kind", "target", "problem"),
    [
        ("x", "fault", {"category": 999}, "no category 999"),
        ("x", "fault", {"incident": 999}, "incident 999"),
        ("x", "fault", {}, "no label 'x'"),
        ("x", "odd", {"category": 1}, "kind"),
        (" ", "fault", {"category": 1}, "one line"),
        ("a\nb", "fault", {"category": 1}, "one line"),
        ("x" * 101, "fault", {"category": 1}, "100 characters"),
        ("x", "fault", {"category": 1, "note": "n" * 2001}, "2000 characters"),
    ],
)
def test_a_bad_label_is_refused_and_changes_nothing(plant, name, kind, target, problem):
    with pytest.raises(ValueError, match=problem):
        plant.diagnoser.label(name, kind, **target)
    assert plant.diagnoser.labels() == []


def test_a_damaged_part_is_reported(plant):
    plant.teach("loss", LOSS)
    parts = plant.detector.snapshot()
    for name in parts:
        with pytest.raises(ValueError, match="damaged"):
            Detector.restore(parts | {name: parts[name][:-3]})


@pytest.mark.parametrize("by", ["incident", "category"])
@pytest.mark.parametrize("kind", ["normal", "fault"])
def test_the_latest_word_wins(plant, by, kind):
    plant.teach("bearing", LOSS, by=by)
    plant.teach("cleaning", LOSS, kind)
    verdicts = plant.incident(LOSS)
    assert names(verdicts) == {"cleaning"}
    assert [alert.label for alert in alerts(verdicts)] == ["cleaning"] * (kind == "fault")


def test_a_label_needs_its_own_symptoms(plant):
    fall = {"traffic": -900, "packets": -90}
    first = alerts(plant.play(LOSS | fall, 40))[0]
    plant.incident(fall, count=20)
    plant.diagnoser.label("bad cable", "fault", incident=first.incident)
    assert names(plant.incident(fall), 0) == {None}
    assert names(plant.incident(LOSS | fall)) == {"bad cable"}


def test_the_calm_rows_of_a_loosely_marked_fault_teach_nothing(plant):
    plant.feed(np.vstack([plant.rows(count=100), plant.rows(LOSS, 10), plant.rows(count=100)]), "loss")
    plant.play(count=200)
    assert names(plant.play(count=3000), 0) == {None}
    assert names(plant.incident(LOSS)) == {"loss"}


def test_a_taught_row_is_no_known_fault(plant):
    assert not alerts(plant.play(LOSS, label="loss"), "known_fault")


def test_a_labelled_state_that_flaps_is_one_incident_that_ends(plant):
    plant.teach("loss", LOSS)
    rows = np.vstack([plant.rows(LOSS if on else None, 5 if on else 30) for _ in range(100) for on in (1, 0)])
    assert {alert.incident for alert in alerts(plant.feed(rows))} == {2}
    assert alerts(plant.play(count=600), "resolved")


def test_a_labelled_fault_hides_no_new_one(plant):
    plant.teach("loss", LOSS)
    plant.play(LOSS, 100)
    assert alerts(plant.play(LOSS | LEAK), "new_category")[0].features[0].name == "memory"


@pytest.mark.parametrize("name", ["false alarm", "False positive", "ok"])
def test_a_false_alarm_stays_quiet_but_a_far_larger_one_does_not(plant, name):
    plant.teach(name, {"memory": 3}, kind_of(name))
    assert not alerts(plant.incident({"memory": 3})) + alerts(plant.after)
    assert alerts(plant.incident({"memory": 30}))


def test_the_commonest_state_is_a_fault_only_by_force(plant):
    usual = plant.play().category[-1]
    with pytest.raises(ValueError, match="commonest state"):
        plant.diagnoser.label("broken", "fault", category=usual)
    plant.diagnoser.label("broken", "fault", category=usual, force=True)
    assert [alert.label for alert in alerts(plant.play(count=300))] == ["broken"]


def test_reusing_a_removed_name_changes_nothing_else(plant):
    plant.play(LOSS, label="old")
    plant.play(count=200)
    plant.diagnoser.unlabel("old")
    plant.teach("old", LEAK)
    assert (names(plant.incident(LOSS), 0), names(plant.incident(LEAK))) == ({None}, {"old"})


def test_an_incident_whose_clips_are_gone_can_still_be_labelled(plant, monkeypatch):
    monkeypatch.setattr("vigild.detection.diagnosis.archive.UNLABELLED_ROWS", 200)
    first = alerts(plant.incident(LOSS))[0]
    for number in range(6):
        plant.incident({"cpu": -100, "memory": 40 * (number % 2)}, count=70)
    assert "diagnosis/clip/1" not in plant.detector.snapshot()
    plant.diagnoser.label("loss", "fault", incident=first.incident)
    assert names(plant.incident(LOSS)) == {"loss"}


def test_a_return_to_the_older_level_has_no_faults_name():
    rows = np.random.default_rng(0).normal(20, 1, (9000, 3))
    rows[1000:1100, 0] += 10
    rows[3000:8000, 0] -= 10
    detector, times = Detector(), START + 60.0 * np.arange(len(rows))
    first = alerts(detector.observe_many(rows[:2000], times[:2000]))[0]
    detector.diagnoser.label("hot", "fault", incident=first.incident)
    assert set(detector.observe_many(rows[2000:], times[2000:]).label) == {None}


@pytest.mark.parametrize("cut", [5, 29, 40, 237, 480])
def test_a_restored_detector_with_labels_equals_an_uninterrupted_one(cut):
    plants, said = [Plant(), Plant()], []
    for plant in plants:
        plant.teach("loss", LOSS)
        plant.teach("backup", BACKUP, "normal")
        rows = np.vstack(
            [plant.rows(state, 30 if state else 200) for state in (LOSS, {}, BACKUP, {}, LEAK, {}, LOSS)]
        )
        plant.feed(rows[:cut])
        if said:
            plant.restart()
        verdicts = plant.feed(rows[cut:])
        said.append((verdicts.label.tolist(), verdicts.score.tolist(), verdicts.alerts))
    assert said[0] == said[1]


def test_a_label_is_shared_with_a_like_stream_at_its_own_scale(plant):
    plant.teach("backup", BACKUP, note="see the wiki")
    other = Plant(seed=1, scale=50)
    assert other.diagnoser.adopt(plant.diagnoser.share("backup"))
    [alert] = alerts(other.incident(BACKUP), "known_fault")
    assert (alert.label, alert.diagnosis.note) == ("backup", "see the wiki")
    assert not Detector().diagnoser.adopt(plant.diagnoser.share("backup"))


@pytest.mark.parametrize("seed", range(3))
def test_a_fault_that_is_labelled_behind_another_is_known_without_it(seed):
    plant = Plant(seed)
    plant.play(BACKUP, 200)
    *_, alert = alerts(plant.play(BACKUP | LOSS, 40))
    plant.play(count=200)
    plant.diagnoser.label("loss", "fault", incident=alert.incident)
    assert names(plant.incident(LOSS)) == {"loss"}
    assert names(plant.incident(BACKUP)) == {None}


@pytest.mark.parametrize("seed", range(3))
def test_a_known_fault_is_named_behind_an_unknown_one_and_does_not_hide_a_later_one(seed):
    plant = Plant(seed)
    plant.teach("loss", LOSS)
    plant.play(LEAK, 100)
    assert names(plant.play(LEAK | LOSS, 100)) == {"loss"}
    later = plant.play(LEAK | LOSS | BACKUP, 100)
    news = alerts(later)[-1]
    assert (news.features[0].name in BACKUP, news.label, news.severity) == (True, None, "critical")
    assert names(later, skip=40) == {"loss"}


def test_what_stays_after_a_taught_fault_has_ended_does_not_bear_its_name(plant):
    plant.play(LEAK, 30, label="leak")
    assert names(plant.play(LEAK, 500), skip=0) == {None}
    plant.play(count=200)
    assert names(plant.incident(LEAK)) == {"leak"}


def test_a_taught_fault_does_not_learn_what_was_wrong_before_it(plant):
    plant.play(LEAK, 200)
    plant.play(LEAK | LOSS, 30, label="loss")
    plant.play(count=200)
    assert names(plant.incident(LEAK)) == {None}
    assert names(plant.incident(LOSS)) == {"loss"}


@pytest.mark.parametrize("seed", range(3))
def test_a_long_taught_fault_names_no_healthy_hour_of_a_daily_rhythm(seed):
    random, count = np.random.default_rng(seed), 288 * 30
    swing = np.sin(2 * np.pi * np.arange(count) / 288)[:, None] * np.linspace(1, 1.6, count)[:, None]
    rows = 50 + swing * [8, 5, 3, 6] + random.normal(0, 1, (count, 4))
    rows[3000:3200, 0] += 3
    labels = ["slow" if 3000 <= row < 3200 else "" for row in range(count)]
    verdicts = Detector().observe_many(rows, START + 300.0 * np.arange(count), labels=labels)
    assert not verdicts.label_ids[3230:].any()

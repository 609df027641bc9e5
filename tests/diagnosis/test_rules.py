import numpy as np
import pytest

from tests.diagnosis.plant import BACKUP, LOSS, NAMES, Plant, alerts
from vigild import Detector
from vigild.detection.diagnosis.rules import learn_rule


def shape(rule):
    return sorted(sorted((each.feature, each.operator) for each in conditions) for conditions in rule.any_of)


def test_a_rule_has_the_ands_and_ors_of_the_state_in_the_users_units():
    rows = np.random.default_rng(0).uniform(0, 1000, (1500, 4))
    inside = ((rows[:, 0] > 600) & (rows[:, 1] < 400)) | (rows[:, 2] > 850)
    rule = learn_rule("abcd", [rows[inside], rows[~inside]])
    assert shape(rule) == [[("a", ">"), ("b", "<=")], [("c", ">")]]
    cuts = {each.feature: each.threshold for conditions in rule.any_of for each in conditions}
    assert cuts == pytest.approx({"a": 600, "b": 400, "c": 850}, abs=60)
    assert min(rule.precision, rule.recall) > 0.85
    assert rule == learn_rule("abcd", [rows[inside], rows[~inside]])


def test_the_figures_are_of_samples_that_the_rule_was_not_fitted_to():
    own = np.repeat([9.0, -9, 9, 9, 9, 9], 10)[:, None]
    rule = learn_rule("a", [own, np.zeros((60, 1))])
    assert shape(rule) == [[("a", ">")]]
    assert (rule.precision, rule.recall, rule.held_out, rule.held_out_others) == (1, 0.5, 20, 20)


def test_a_routine_mode_can_be_explained():
    running = np.arange(3000) % 200 >= 120
    rows = np.random.default_rng(0).normal(5, 1, (3000, 2)) + running[:, None] * [0, 145]
    detector = Detector(1000)
    on = detector.observe_many(rows).category[-1]
    rule = learn_rule(["volts", "watts"], detector.diagnoser.samples(category=on))
    assert shape(rule) == [[("watts", ">")]]


def test_a_rule_tells_a_label_from_routine_and_from_other_states():
    plant = Plant()
    plant.teach("busy loss", LOSS | BACKUP)
    plant.incident(LOSS | BACKUP)
    plant.teach("loss", LOSS)
    plant.teach("backup", BACKUP)
    rule = learn_rule(NAMES, plant.diagnoser.samples("busy loss"))
    [conditions] = rule.any_of
    assert sorted(each.feature in LOSS for each in conditions) == [False, True]
    assert (rule.precision, rule.recall) == (1, 1)


def test_a_category_needs_no_label_to_be_explained():
    plant = Plant()
    alert = alerts(plant.incident({"memory": -30}))[0]
    assert shape(learn_rule(NAMES, plant.diagnoser.samples(category=alert.category))) == [[("memory", "<=")]]


def test_too_few_samples_are_refused():
    with pytest.raises(ValueError, match="only 2 are kept"):
        learn_rule("a", [np.ones((2, 1)), np.zeros((50, 1))])

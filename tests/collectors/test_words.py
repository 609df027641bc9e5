"""Text as states, and what stays out."""

import pytest

from tests.collectors.support import Home
from vigild.collectors.shared.fields.words import MAX_WORDS


def said(home, words, name="burner", **options):
    """The features of each sample, besides a steady one."""
    values = [home.values({name: word, "steady": 1}, **options) for word in words]
    return [{key: value for key, value in sample.items() if key != "steady"} for sample in values]


def test_each_word_is_a_feature_from_its_first_appearance(home):
    assert said(home, ["standby", "im-state-up", "unavailable", "LOCK", "none"], "status") == [
        {"status=standby": 1},
        {"status=standby": 0, "status=im-state-up": 1},
        {},
        {"status=standby": 0, "status=im-state-up": 0, "status=LOCK": 1},
        {"status=standby": 0, "status=im-state-up": 0, "status=LOCK": 0, "status=none": 1},
    ]


def test_under_any_other_name_the_words_must_recur(home):
    assert said(home, ["low", "high", "low"]) == [{}, {}, {"burner=low": 1, "burner=high": 0}]


def test_a_word_that_has_lasted_counts_as_recurring(home):
    assert said(home, ["fine", "tripped"], after=3600)[-1] == {"burner=fine": 0, "burner=tripped": 1}


def test_the_words_outlive_a_restart(home):
    said(home, ["low", "low", "high", "high"])
    assert said(Home(home.context), ["high"]) == [{"burner=low": 0, "burner=high": 1}]


def test_off_among_other_words_is_a_word(home):
    assert said(home, ["heat", "off"], "mode")[-1] == {"mode=heat": 0, "mode=off": 1}


def test_a_switch_keeps_its_feature_and_gains_the_other_words(home):
    assert said(home, ["open", "jammed", "closed"]) == [
        {"burner": 1},
        {"burner": 1, "burner=jammed": 1},
        {"burner": 0, "burner=jammed": 0},
    ]
    assert said(Home(home.context), ["open"]) == [{"burner": 1, "burner=jammed": 0}]


def test_text_in_a_measurement_is_missing(home):
    assert said(home, [20.5, "error", "error", 21]) == [{"burner": 20.5}, {}, {}, {"burner": 21}]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("burner", [f"job-{letter}{other}" for letter in "abcdefgh" for other in "abcdefgh"]),
        ("status", ["The burner was lit by hand at noon"] * 5),
        ("status", ["10.0.0.7", "2026-03-01T10:00:00", "c0ffee42-1234"] * 5),
        ("session_id", ["abc"] * 5),
        ("TempUnit", ["C"] * 5),
    ],
)
def test_ids_prose_and_labels_stay_out(home, name, words):
    assert not any(said(home, words, name))


def test_a_field_with_too_many_words_is_free_text_for_good(home):
    values = said(home, [f"w{number}" for number in range(MAX_WORDS + 1)], "state")
    assert (len(values[-2]), values[-1]) == (MAX_WORDS, {})
    assert said(Home(home.context), ["w1", "w1"], "state") == [{}, {}]


def test_a_new_word_is_made_short_and_printable(home):
    *_, last = said(home, ["ok", "bad\n\x1b" + "x" * 99], "state")
    assert last == {"state=ok": 0, "state=bad " + "x" * 36: 1}


def test_an_excluded_field_gives_no_words():
    assert said(Home(exclude=["state"]), ["ok", "ok"], "state") == [{}, {}]


def test_a_number_with_a_unit_is_kept_in_its_first_unit(home):
    assert said(home, ["950 W", "1.5 kW"]) == [{"burner": 950}, {"burner": 1500}]
    assert said(Home(home.context), ["2 kW"]) == [{"burner": 2000}]


def test_spellings_of_a_word_are_one_state_in_any_script(home):
    assert said(home, ["Arrêt", "ARRE\u0302T.", "चालू"], "state")[1:] == [
        {"state=Arrêt": 1},
        {"state=Arrêt": 0, "state=चालू": 1},
    ]
    assert said(Home(home.context), ["arrêt"], "state") == [{"state=Arrêt": 1, "state=चालू": 0}]


def test_a_word_past_the_limit_on_features_is_counted(home):
    home.values({"state": "ok"} | {f"f{index}": 1 for index in range(999)})
    assert "state=bad" not in home.values({"state": "bad"})
    assert home.context.drops == {"too_many_features": 1}

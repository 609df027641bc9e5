"""What every online predictor promises, and then what sets each apart."""

import numpy as np
import pytest

from vigild.art import Elman, Jordan, Perceptron, RadialBasis, TimeDelay

LAYERED = [Perceptron, Elman, Jordan, RadialBasis]


@pytest.fixture(params=[TimeDelay, *LAYERED])
def network(request):
    return request.param


def wave(rows=4000):
    values = np.sin(np.arange(rows + 2) / 2)
    return np.c_[values[:-2], values[1:-1]], values[2:]


def noise(rows=20_000):
    return np.random.default_rng(1).normal(size=rows)


def late_error(predictor, inputs, targets):
    """As a share of the error of always predicting the median."""
    errors = abs(predictor.fit_predict(inputs, targets) - targets)[-500:]
    return errors.mean() / abs(targets - np.median(targets)).mean()


def test_it_learns_a_wave_at_its_default_rate(network):
    assert late_error(network(2), *wave()) < 0.2


def test_it_follows_a_relation_that_changes(network):
    predictor, (inputs, targets) = network(2), wave()
    predictor.fit_predict(inputs, targets)
    assert late_error(predictor, inputs, -targets) < 0.2


def test_it_makes_nothing_of_noise(network):
    values = noise(4000)
    assert 0.9 < late_error(network(1), values[:-1, None], values[1:]) < 1.15


def test_it_predicts_0_until_it_has_learned(network):
    assert not network(2, rate=0).fit_predict(*wave(50)).any()


def test_a_prediction_never_sees_its_own_target(network):
    inputs, targets = wave(100)
    changed = np.r_[targets[:50], 9, targets[51:]]
    first, second = network(2).fit_predict(inputs, targets), network(2).fit_predict(inputs, changed)
    assert np.flatnonzero(first != second)[0] == 51


def step(bank, inputs, targets):
    outputs = np.empty(len(targets))
    bank.predict(inputs, outputs)
    bank.learn(inputs, targets - outputs)
    return outputs


def test_a_batch_equals_its_steps(network):
    predictor, (inputs, targets) = network(2), wave(100)
    outputs = [step(predictor, *each)[0] for each in zip(inputs[:, :, None], targets[:, None], strict=True)]
    assert outputs == network(2).fit_predict(inputs, targets).tolist()


def test_its_weights_are_all_that_it_knows(network):
    old, new = network(2), network(2)
    old.fit_predict(*wave(100))
    new.weights = np.array(old.weights)
    assert np.array_equal(old.fit_predict(*wave(100)), new.fit_predict(*wave(100)))


def test_series_are_apart_and_an_added_one_starts_blank(network):
    bank, alone = network(2, series=0), network(2)
    bank.widen(1)
    first = bank.fit_predict(*wave(100))
    bank.widen(11)
    outputs = [
        step(bank, np.repeat(row[:, None], 11, axis=1), np.r_[-target, np.zeros(9), target])[-1]
        for row, target in zip(*wave(100), strict=True)
    ]
    alone.fit_predict(*wave(100))
    assert outputs == pytest.approx(first)
    assert np.asarray(bank.weights)[:, -1] == pytest.approx(np.asarray(alone.weights)[:, 0])


def test_an_error_of_0_teaches_nothing(network):
    bank = network(2)
    bank.fit_predict(*wave(100))
    before = np.array(bank.weights)
    bank.learn(np.ones((2, 1)), np.zeros(1))
    assert np.array_equal(bank.weights, before)


@pytest.mark.parametrize("size", [1e3, 1e12, 1e200])
@pytest.mark.parametrize("wild", [0, 1], ids=["input", "target"])
def test_one_wild_value_does_not_undo_what_was_learned(network, wild, size):
    predictor, examples = network(2), [part.copy() for part in wave(100)]
    predictor.fit_predict(*wave())
    examples[wild][50] = size
    predictor.fit_predict(*examples)
    assert late_error(predictor, *wave(500)) < 0.25


def test_bad_input_is_refused(network):
    for settings in (
        {"inputs": 0},
        {"inputs": -3},
        {"rate": -1},
        {"rate": np.nan},
        {"rate": np.inf},
        {"series": -1},
    ):
        with pytest.raises(ValueError, match="needs"):
            network(**{"inputs": 1} | settings)
    for arguments, problem in (
        (([[1, 2]], [1]), "a row of 1"),
        (([[1]], [1, 2]), "a row of 1"),
        (([[np.nan]], [1]), "finite"),
        (([[1]], [np.inf]), "finite"),
    ):
        with pytest.raises(ValueError, match=problem):
            network(1).fit_predict(*arguments)
    with pytest.raises(ValueError, match="one series"):
        network(1, series=2).fit_predict([[1]], [1])
    with pytest.raises(ValueError, match="2 series already"):
        network(1, series=2).widen(1)


@pytest.mark.parametrize("layered", LAYERED)
def test_a_hidden_layer_needs_units(layered):
    with pytest.raises(ValueError, match="units"):
        layered(1, units=0)


@pytest.mark.parametrize("layered", LAYERED)
def test_only_a_hidden_layer_learns_a_curve(layered):
    x = noise().clip(-2, 2)
    examples = x[:, None], abs(x)
    assert late_error(layered(1, rate=0.3), *examples) < 0.4 < late_error(TimeDelay(1, rate=0.3), *examples)


@pytest.mark.parametrize("recurrent", [Elman, Jordan])
def test_only_a_recurrent_network_learns_an_echo_of_earlier_inputs(recurrent):
    x = noise()
    examples = x[:, None], np.convolve(x, 0.4 * 0.8 ** np.arange(50))[: len(x)]
    assert (
        late_error(recurrent(1, rate=0.1), *examples) < 0.5 < late_error(Perceptron(1, rate=0.1), *examples)
    )


@pytest.mark.parametrize("seed", range(4))
def test_elmans_network_holds_on_to_the_input_before(seed):
    x = np.random.default_rng(seed).normal(size=20_000)
    assert late_error(Elman(1), x[1:, None], x[:-1]) < 0.2

"""Single precision loses nothing that matters, wherever a feature's values lie."""

import numpy as np
import pytest

from tests.detection.streams import DAY, incidents, minutes, noise, raised, watch
from vigild import Detector

widths = pytest.mark.parametrize("features", [1, 12])


@widths
@pytest.mark.parametrize(("first", "level"), [(0, 1e12), (1e15, 0), (-1e9, 1e9)])
@pytest.mark.parametrize("samples", [1, 5])
def test_first_values_far_from_the_rest_do_not_blur_them(features, first, level, samples):
    rows = noise(3 * DAY, features)
    rows[:, 0] += level
    rows[:samples, 0] = first
    rows[-60:, 0] += 20
    verdicts = watch(rows)
    assert raised(verdicts) == raised(verdicts, len(rows) - 60, len(rows) - 50) != []
    assert raised(verdicts)[0].features[0].expected == pytest.approx(level + 50, abs=3)


@widths
def test_a_far_level_that_has_become_usual_is_watched_as_closely(features):
    rows = noise(12 * DAY, features)
    rows[DAY:, 0] += 1e11
    rows[-60:, 0] += 20
    verdicts = watch(rows)
    assert not raised(verdicts, 4 * DAY, len(rows) - 60)
    first = raised(verdicts, len(rows) - 60)[0]
    assert first.features[0].expected == pytest.approx(1e11 + 50, abs=3)


@widths
@pytest.mark.parametrize("first", [0.1, 0.3, 1e9])
def test_a_constant_is_quiet_and_then_exact_whatever_came_first(features, first):
    rows = noise(2 * DAY, features)
    rows[:, 0], rows[0, 0], rows[-30:, 0] = 0.1, first, 0.7
    detector = Detector(500)
    verdicts = watch(rows, detector)
    assert raised(verdicts)[0].features[0].expected == 0.1
    assert len(incidents(verdicts)) == 1
    assert raised(verdicts)[0].time >= minutes(rows)[-30]


@widths
@pytest.mark.parametrize("scale", [1e-15, 1e25])
def test_a_rhythm_is_kept_at_any_scale(features, scale):
    swing = 30 * np.sin(2 * np.pi * np.arange(18 * DAY) / DAY)
    rows, peak = noise(18 * DAY, features) + swing[:, None], 17 * DAY + DAY // 4
    rows[peak : peak + 30] -= 60
    verdicts = watch(rows * scale)
    assert not raised(verdicts, 3 * DAY, peak)
    assert raised(verdicts, peak)[0].features[0].expected == pytest.approx(80 * scale, abs=3 * scale)
    assert np.isfinite(verdicts.score).all()

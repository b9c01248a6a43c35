import numpy as np
import pytest
from scipy.special import expit, logit

from leakcore.wells.calibration import Calibration


@pytest.mark.slow
def test_calibration_undoes_rebalancing_and_knows_its_error():
    random, at, fits = np.random.default_rng(0), np.array([0.3, 0.6, 0.8]), []
    for _ in range(200):
        balanced = expit(random.normal(0, 1, 3000))
        fits.append(Calibration.fit(balanced, random.random(3000) < expit(logit(balanced) - np.log(6.6))))
    found = np.array([fit(at) for fit in fits])
    np.testing.assert_allclose(found.mean(axis=0), expit(logit(at) - np.log(6.6)), atol=0.005)
    np.testing.assert_allclose(fits[0].standard_error(at), found.std(axis=0), rtol=0.2)


def test_calibration_never_reverses_the_list():
    balanced = np.linspace(0, 1, 200)
    assert (np.diff(Calibration.fit(balanced, balanced < 0.2)(balanced)) >= 0).all()

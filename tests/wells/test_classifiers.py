import numpy as np
import pytest

from leakcore import LeakcoreError
from leakcore.wells import TrainSettings


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"ratio": 0}, "ratio"),
        ({"ratio": np.nan}, "ratio"),
        ({"members": ()}, "one member"),
        ({"members": "svm"}, "svm"),
    ],
)
def test_impossible_settings_are_refused(settings, cause):
    with pytest.raises(LeakcoreError, match=cause):
        TrainSettings(**settings)

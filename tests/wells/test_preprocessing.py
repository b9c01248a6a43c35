import numpy as np
import pandas as pd

from leakcore.metrics import auc
from leakcore.wells.preprocessing import Encoding

SERIOUS = np.arange(3000) < 480


def test_a_wells_own_label_stays_out_of_its_encoding():
    names = pd.Series(np.arange(3000).astype(str), dtype="category")
    parts = [(np.flatnonzero(np.arange(3000) % 5 != k), np.arange(k, 3000, 5)) for k in range(5)]
    encoding = Encoding.fit(names, SERIOUS)
    assert auc(SERIOUS, encoding.transform(names)) == 1
    assert auc(SERIOUS, encoding.cross_fitted(names, SERIOUS, parts)) == 0.5

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from leakcore.metrics import auc


@given(st.lists(st.integers(0, 5), min_size=4, max_size=30))
def test_auc_equals_scikit_learns_with_ties(scores):
    serious = np.arange(len(scores)) % 3 == 0
    assert auc(serious, np.array(scores)) == pytest.approx(roc_auc_score(serious, scores))

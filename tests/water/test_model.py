from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from leakcore.errors import LeakcoreError
from leakcore.water import load_model, score
from leakcore.water.model import describe_background
from tests.water.waters import demo_model, demo_reading


@pytest.mark.slow
def test_a_saved_model_opens_the_same(tmp_path):
    demo_model().save(tmp_path / "m")
    opened = load_model(tmp_path / "m")
    assert opened.card == demo_model().card
    assert opened.to_bytes() == demo_model().to_bytes()
    pd.testing.assert_frame_equal(score(demo_reading(), opened), score(demo_reading(), demo_model()))


@pytest.mark.slow
def test_a_model_from_synthetic_data_says_so():
    card = demo_model().card
    assert card.synthetic
    assert "synthetic" in card.name
    assert "SYNTHETIC" in card.summary()[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "damage",
    [
        lambda ensemble: {"pairs": ensemble.pairs + 30},
        lambda ensemble: {"pairs": ensemble.pairs.astype(float)},
        lambda ensemble: {"auc": ensemble.auc[1:]},
        lambda ensemble: {"coefficients": ensemble.coefficients * float("nan")},
    ],
)
def test_parts_that_do_not_fit_are_called_damage(damage):
    model = demo_model()
    with pytest.raises(LeakcoreError, match="damaged"):
        load_model(replace(model, ensemble=replace(model.ensemble, **damage(model.ensemble))).to_bytes())


@pytest.mark.parametrize(("method", "test"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)])
@pytest.mark.parametrize("other", ["Na", "Temp", "Turbidity"])
def test_correlations_and_p_values_equal_scipys(method, test, other):
    samples = demo_reading().data.head(300)
    high = samples["CH4"].to_numpy() >= 10
    background = describe_background(samples, high, ["Na", "Temp", "Turbidity"], np.ones(300))
    r, p = background.correlation(method)
    both = samples[["CH4", other]].dropna()
    assert (r.loc["CH4", other], p.loc["CH4", other]) == pytest.approx(tuple(test(both["CH4"], both[other])))


@pytest.mark.slow
def test_the_matrix_has_methane_and_the_papers_fifteen():
    r, _ = demo_model().background.correlation("spearman")
    assert r.shape == (16, 16)
    assert r.loc["pH", "H"] == pytest.approx(-1)


@pytest.mark.slow
def test_few_of_a_models_own_samples_lie_outside_it():
    assert demo_model().background.outside(demo_reading().data).any(axis=1).mean() < 0.03

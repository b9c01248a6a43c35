import pytest
from scipy import stats

from leakcore.water.model import describe_background
from tests.water.waters import demo_model, demo_reading


@pytest.mark.parametrize(("method", "test"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)])
@pytest.mark.parametrize("other", ["Na", "Temp", "Turbidity"])
def test_correlations_and_p_values_equal_scipys(method, test, other):
    samples = demo_reading().data.head(300)
    background = describe_background(samples, samples["CH4"].to_numpy() >= 10, ["Na", "Temp", "Turbidity"])
    r, p = background.correlation(method)
    both = samples[["CH4", other]].dropna()
    assert (r.loc["CH4", other], p.loc["CH4", other]) == pytest.approx(tuple(test(both["CH4"], both[other])))


def test_the_matrix_has_methane_and_the_papers_fifteen():
    r, _ = demo_model().background.correlation("spearman")
    assert r.shape == (16, 16)
    assert r.loc["pH", "H"] == pytest.approx(-1)


def test_few_of_a_models_own_samples_lie_outside_it():
    assert demo_model().background.outside(demo_reading().data).any(axis=1).mean() < 0.03

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from leakcore import LeakcoreError
from leakcore.demo.correlated import correlated_table
from leakcore.impute import LUImputer


@pytest.fixture(scope="module", params=[0, 1, 2])
def paper_example(request):
    truth, gappy = correlated_table(10_000, request.param)
    return truth, gappy, LUImputer(request.param).fit(gappy)


@pytest.mark.slow
def test_the_example_is_as_gappy_as_the_papers(paper_example):
    gaps = np.isnan(paper_example[1])
    assert (gaps[:, 0] | gaps[:, 1]).mean() == pytest.approx(0.51, abs=0.015)
    assert (gaps[:, 2] | gaps[:, 3]).mean() == pytest.approx(0.32, abs=0.015)


@pytest.mark.slow
def test_correlations_and_distributions_come_back(paper_example):
    truth, gappy, imputer = paper_example
    completed = imputer.transform(gappy)
    assert np.abs(stats.spearmanr(completed).statistic - stats.spearmanr(truth).statistic).max() <= 0.02
    assert stats.ks_2samp(completed, truth, method="asymp").statistic.max() <= 0.02
    known = ~np.isnan(gappy)
    assert np.array_equal(completed[known], gappy[known])


@pytest.mark.slow
def test_intervals_cover_the_hidden_values(paper_example):
    truth, gappy, imputer = paper_example
    gaps = np.isnan(gappy)
    low, high = np.quantile(imputer.sample(gappy, 1000)[:, gaps], [0.05, 0.95], axis=0)
    assert 0.88 <= np.mean((low <= truth[gaps]) & (truth[gaps] <= high)) <= 0.92


def test_conditioning_uses_every_known_column():
    covariance = np.array([[1, 0.2, 0.1, 0.7], [0.2, 1, 0.3, 0.5], [0.1, 0.3, 1, -0.2], [0.7, 0.5, -0.2, 1]])
    table = np.random.default_rng(0).multivariate_normal(np.zeros(4), covariance, 100_000)
    known = np.array([1.0, -0.5, 0.8])
    weights = np.linalg.solve(covariance[:3, :3], covariance[:3, 3])
    draws = LUImputer().fit(table).sample([[*known, np.nan]], 4096)[:, 0, 3]
    assert draws.mean() == pytest.approx(weights @ known, abs=0.02)
    assert draws.var() == pytest.approx(1 - weights @ covariance[:3, 3], abs=0.02)


def test_gaps_that_depend_on_another_column_leave_no_weaker_correlation():
    table = np.random.default_rng(1).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 20_000)
    table[table[:, 0] > 0.5, 1] = np.nan
    assert stats.spearmanr(table, nan_policy="omit").statistic < 0.7
    assert LUImputer().fit(table).correlation_[0, 1] == pytest.approx(0.8, abs=0.03)


def test_a_flag_keeps_its_share_and_its_correlation():
    random = np.random.default_rng(2)
    truth = random.multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 20_000)
    truth[:, 1] = truth[:, 1] > 1
    gappy = np.where(random.random(truth.shape) < 0.4, np.nan, truth)
    completed = LUImputer().fit_transform(gappy)
    assert completed[:, 1].mean() == pytest.approx(truth[:, 1].mean(), abs=0.01)
    assert np.corrcoef(completed.T)[0, 1] == pytest.approx(np.corrcoef(truth.T)[0, 1], abs=0.02)


def test_pairwise_correlations_that_contradict_each_other_are_no_obstacle():
    x, gap = np.linspace(-1, 1, 50), np.full(50, np.nan)
    table = np.vstack([np.c_[x, x, gap], np.c_[gap, x, x], np.c_[x, gap, -x]])
    imputer = LUImputer().fit(table)
    assert np.linalg.eigvalsh(imputer.correlation_).min() > 0
    assert not np.isnan(imputer.transform(table)).any()


@pytest.mark.slow
def test_new_rows_resemble_the_old(paper_example):
    truth, _, imputer = paper_example
    new = imputer.simulate(20_000)
    assert np.abs(stats.spearmanr(new).statistic - stats.spearmanr(truth).statistic).max() <= 0.03
    assert stats.ks_2samp(new, truth, method="asymp").statistic.max() <= 0.03


def test_rows_are_not_moved_in_step():
    imputer = LUImputer().fit(np.arange(1000.0)[:, np.newaxis])
    assert imputer.transform(np.full((5000, 1), np.nan)).std() == pytest.approx(1000 / 12**0.5, rel=0.03)


@pytest.mark.slow
@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, max_side=9),
        elements=st.one_of(st.floats(-1e12, 1e12), st.sampled_from([np.nan, 0.0, 1.0])),
    )
)
def test_any_table_keeps_its_values_and_gains_only_values_that_occurred(table):
    imputer = LUImputer().fit(table)
    completed = imputer.transform(table)
    for before, after in zip(table.T, completed.T, strict=True):
        known = ~np.isnan(before)
        assert np.array_equal(after[known], before[known])
        assert np.isin(after, before[known]).all() if known.any() else np.isnan(after).all()
    backwards = imputer.transform(table[::-1])
    np.testing.assert_array_equal(np.sort(backwards, axis=0), np.sort(completed, axis=0))


@pytest.mark.parametrize("realizations", [0, -1, 10_001])
def test_realizations_past_the_limit_are_refused(realizations):
    with pytest.raises(LeakcoreError, match="from 1 to 10,000"):
        LUImputer().fit([[1.0], [2.0]]).sample([[np.nan]], realizations)


@pytest.mark.slow
def test_it_works_in_a_pipeline_of_data_frames(paper_example):
    truth, gappy, _ = paper_example
    frame = pd.DataFrame(gappy[:, 1:], columns=list("bcd"))
    pipeline = make_pipeline(LUImputer(), LinearRegression()).set_output(transform="pandas")
    assert pipeline.fit(frame, truth[:, 0]).score(frame, truth[:, 0]) > 0.3
    assert list(pipeline[-1].feature_names_in_) == list("bcd")


@pytest.mark.slow
@parametrize_with_checks([LUImputer()])
def test_scikit_learn_conventions(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from leakcore.water import kernel, read_samples
from leakcore.water.features import distinct_pairs, feature_values, features_of
from leakcore.water.kernel import fit_pairs
from leakcore.water.sites import site_folds, site_numbers


def with_scikit_learn(values, pair, high, fold, weights):
    x = values[:, sorted(set(pair))]
    whole = np.isfinite(x).all(axis=1)
    x, high, fold, weights = x[whole], high[whole], fold[whole], weights[whole]

    def fit(rows):
        solver = LogisticRegression(class_weight="balanced", solver="newton-cholesky", tol=1e-10)
        return solver.fit(x[rows], high[rows], weights[rows])

    judged = [fold == k for k in np.unique(fold) if len(set(high[fold == k])) == 2]
    aucs = [
        roc_auc_score(
            high[rows], fit(~rows).decision_function(x[rows]).round(10), sample_weight=weights[rows]
        )
        for rows in judged
    ]
    model = fit(fold >= 0)
    return np.r_[model.intercept_, model.coef_[0], 0][:3], np.mean(aucs)


def assert_equal_to_scikit_learn(values, pairs, high, fold, weights):
    fits = fit_pairs(values, pairs, high, fold, weights=weights)
    for number, pair in enumerate(pairs):
        coefficients, auc = with_scikit_learn(values, pair, high, fold, weights)
        assert fits.coefficients[number] == pytest.approx(coefficients, rel=1e-4, abs=1e-4)
        assert fits.auc[number] == pytest.approx(auc, abs=1e-4)


@pytest.mark.slow
@settings(max_examples=15)
@given(st.integers(0, 10_000), st.sampled_from([0, 1, 4, 30]), st.sampled_from([0.05, 1, 8]))
def test_equals_scikit_learn_from_no_signal_to_perfect_separation(seed, shift, scale):
    random = np.random.default_rng(seed)
    high = np.arange(400) < 40
    values = scale * (random.standard_t(3, (400, 2)) + shift * high[:, None]) + 5
    values[:, 1] = values[:, 1].round(1)
    values[random.random(values.shape) < 0.1] = np.nan
    assert_equal_to_scikit_learn(
        values, np.array([[0, 1], [1, 1]]), high, np.arange(400) % 5, 1 / random.integers(1, 9, 400)
    )


@pytest.mark.slow
def test_equals_scikit_learn_on_real_samples(reference):
    samples = read_samples(reference / "water" / "washington_county_pa.csv").data.dropna(subset="CH4")
    features = features_of(["Alk", "Ca", "Cl", "Mg", "Na", "SO4", "Ba", "Fe", "Mn", "pH", "SC"])
    high = samples["CH4"].to_numpy() >= 10
    fold = site_folds(site_numbers(samples), high, 0)
    assert_equal_to_scikit_learn(
        feature_values(samples, features), distinct_pairs(features)[::45], high, fold, np.ones(len(high))
    )


@pytest.mark.slow
def test_a_pair_without_both_classes_is_blank_and_a_constant_one_is_a_coin_toss():
    high = np.arange(50) < 10
    values = np.c_[np.where(high, np.nan, 1.0), np.full(50, 3.0)]
    fits = fit_pairs(values, np.array([[0, 1], [1, 1]]), high, np.arange(50) % 5)
    assert fits.counts.tolist() == [[40, 0], [40, 10]]
    assert np.isnan(fits.coefficients[0]).all()
    assert (fits.auc[1], *fits.coefficients[1]) == pytest.approx((0.5, 0, 0, 0))


@pytest.mark.slow
def test_results_do_not_depend_on_how_the_work_is_shared(monkeypatch):
    random = np.random.default_rng(0)
    high = np.arange(300) < 30
    job = random.normal(size=(300, 12)) + high[:, None], np.c_[np.triu_indices(12)], high, np.arange(300) % 5
    before = fit_pairs(*job)
    monkeypatch.setattr(kernel, "_PAIRS_PER_TASK", 5)
    assert np.array_equal(fit_pairs(*job).coefficients, before.coefficients)

import pytest

from leakcore.demo.water import synthetic_samples
from leakcore.errors import LeakcoreError
from leakcore.water import charge_balance, score
from leakcore.water.analytes import PREDICTORS
from tests.water.waters import demo, demo_reading


def test_it_reads_cleanly_with_every_feature_and_is_marked():
    reading = demo_reading()
    assert (len(reading.data), reading.synthetic) == (3000, True)
    assert reading.problems.empty
    assert reading.data[list(PREDICTORS)].notna().mean().min() > 0.85
    assert reading.data["Mn_censored"].any()
    assert charge_balance(reading.data).abs().quantile(0.99) < 10


def test_natural_methane_comes_with_sodium_and_new_gas_does_not():
    samples, impacted = demo_reading().data, demo().impacted
    natural = (samples["CH4"] >= 10) & ~impacted
    assert samples["CH4"][impacted].min() >= 10
    assert samples["Na"][natural].median() > 5 * samples["Na"][impacted].median()
    assert impacted[samples["label"].isin(["impacted"])].all()
    assert not impacted[samples["label"].isin(["natural"])].any()


@pytest.mark.slow
def test_the_built_in_model_finds_the_truth():
    likelihood = score(demo_reading())["likelihood"].sort_index()
    assert (likelihood[demo().impacted].dropna() >= 0.8).mean() > 0.8
    assert (likelihood[~demo().impacted].dropna() >= 0.8).mean() < 0.05


@pytest.mark.parametrize("n", [1, 2, 50])
def test_any_size_repeats_from_its_seed(n):
    assert len(synthetic_samples(n, 3).reading().data) == n
    assert synthetic_samples(n, 3).table.equals(synthetic_samples(n, 3).table)
    assert not synthetic_samples(n, 3).table.equals(synthetic_samples(n, 4).table)


def test_no_samples_is_refused():
    with pytest.raises(LeakcoreError, match="1 or more"):
        synthetic_samples(0)

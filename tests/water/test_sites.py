import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from leakcore.water.sites import history_numbers, site_folds, site_numbers


def test_sites_go_by_id_then_by_coordinates_then_stand_alone():
    samples = pd.DataFrame(
        {
            "site_id": ["a", "a", "b", None, "", None, None, None],
            "latitude": [1, 2, 1, 5, 5, 5, np.nan, np.nan],
            "longitude": [1, 2, 1, 6, 6, 7, np.nan, np.nan],
        }
    )
    assert pd.factorize(site_numbers(samples))[0].tolist() == [0, 0, 1, 2, 2, 3, 4, 5]


@given(st.integers(0, 1000), st.integers(5, 40))
def test_a_site_stays_in_one_fold_and_every_fold_gets_high_methane(seed, high_sites):
    site = np.r_[np.arange(100), np.random.default_rng(seed).zipf(1.5, 400) % 100]
    fold = site_folds(site, site < high_sites, seed)
    assert pd.Series(fold).groupby(site).nunique().max() == 1
    assert set(fold[site < high_sites]) == set(range(5))


def test_letter_case_and_leading_zeros_do_not_tell_sites_apart():
    ids = ["Well 7", "WELL 7", "0042", "42", "420", "W-01", "W-1"]
    samples = pd.DataFrame({"site_id": ids, "latitude": 1.0, "longitude": 1.0})
    assert pd.factorize(site_numbers(samples))[0].tolist() == [0, 0, 1, 1, 2, 3, 4]


def test_a_table_without_site_ids_goes_by_coordinates():
    samples = pd.DataFrame({"latitude": [1, 2, 1, np.nan], "longitude": [3, 3, 3, np.nan]})
    assert (
        site_numbers(samples).tolist() == site_numbers(samples.assign(site_id=None)).tolist() == [0, 1, 0, 2]
    )


def test_a_history_needs_an_id_an_exact_place_or_a_sample_id_and_a_place():
    rows = [
        *(("MW-3", "a", 41.73), (None, "mw-3", 41.73), (None, "MW-3", 42.0)),
        *((None, "b", 41.7312), (None, "c", 41.7312)),
        *((None, "d", 41.5), (None, "D", 41.5), (None, "e", 41.5)),
        *((None, "f", None), (None, "f", None)),
    ]
    samples = pd.DataFrame(rows, columns=["site_id", "sample_id", "latitude"]).assign(longitude=-75.88)
    assert history_numbers(samples).tolist() == [0, 0, 1, 2, 2, 3, 3, 4, 5, 6]

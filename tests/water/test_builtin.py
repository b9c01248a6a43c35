from itertools import combinations

import numpy as np
import pytest

from leakcore.water import builtin_model, read_samples, score
from leakcore.water.builtin import rebuild


@pytest.mark.slow
def test_the_shipped_file_is_what_the_recipe_builds(reference):
    shipped, built = builtin_model(), rebuild(reference / "water")
    assert shipped.card.summary() == built.card.summary()
    assert shipped.card.input_sha256 == built.card.input_sha256
    assert shipped.card.validation.known == built.card.validation.known
    assert np.array_equal(shipped.ensemble.pairs, built.ensemble.pairs)
    # Another processor adds the same numbers in another order.
    np.testing.assert_allclose(shipped.ensemble.coefficients, built.ensemble.coefficients, atol=1e-4)
    np.testing.assert_allclose(shipped.ensemble.auc, built.ensemble.auc, atol=1e-4)
    for part in ("quantiles", "ranges", "correlations", "pair_counts"):
        np.testing.assert_allclose(getattr(shipped.background, part), getattr(built.background, part))


def test_it_tells_paradise_road_from_salt_spring_without_having_seen_either(reference):
    assert (builtin_model().card.impacted, builtin_model().card.natural) == (0, 0)
    scored = score(read_samples(reference / "water" / "paradise_road_and_salt_spring.csv")).set_index(
        "site_id"
    )
    well, spring = scored.loc["Paradise Road Well 6"], scored.loc["Salt Spring State Park"]
    assert well["likelihood"] >= 0.8
    assert spring["likelihood"] <= 0.2
    assert (well["status"], well["hazard"], well["rule_flag"]) == ("likely anomalous", "warning", True)
    assert (spring["status"], spring["hazard"]) == ("consistent with natural", "immediate action")
    assert not spring["in_domain"]


def test_it_names_its_source_and_its_validation():
    card = builtin_model().card
    assert "Washington County" in card.source
    assert not card.synthetic
    assert {sample.label for sample in card.validation.known} == {"impacted", "natural"}
    assert card.validation.auc == pytest.approx(0.985, abs=0.005)


@pytest.mark.slow
def test_no_smallest_panel_flags_over_one_in_twenty_of_the_countys_high_samples(reference):
    samples, ensemble = (
        read_samples(reference / "water" / "washington_county_pa.csv").data,
        builtin_model().ensemble,
    )
    others = [name for name in ensemble.analytes if name != "Na"]
    high = samples[samples["CH4"] >= 10]
    shares = [
        ensemble.vote(high.assign(**dict.fromkeys(lost, np.nan))).share for lost in combinations(others, 6)
    ]
    assert max((share >= 0.8).sum() / np.isfinite(share).sum() for share in shares) <= 0.05

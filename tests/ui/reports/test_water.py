import pytest

from leakcore.ui.reports.water import region_blocks, water_report
from leakcore.water import builtin_model, score
from tests.water.waters import BRINY, FRESH, read


def test_the_built_in_models_report_has_its_source_and_outside_validation():
    page = water_report(builtin_model())
    for said in ("Washington County", "Paradise Road Well 6", "Salt Spring", "AUC alone", "sodium-rich"):
        assert said in page


@pytest.mark.slow
def test_a_regions_name_stays_text():
    name = '<a href="x">West</a>'
    scored = score(read(FRESH | {"region": name}, BRINY | {"region": "East"}))
    assert name not in water_report(builtin_model(), scored)
    assert "&lt;a href=&quot;x&quot;&gt;West&lt;/a&gt;" in region_blocks(scored, "region")[2].figure.data[0].y


@pytest.mark.parametrize(
    ("sample", "said"), [(FRESH, "To compare regions"), (FRESH | {"CH4": 1}, "No sample has")]
)
def test_it_says_why_regions_are_not_compared(sample, said):
    assert said in water_report(builtin_model(), score(read(sample)))

import pytest

from leakcore.wells.studies import study_split
from leakcore.wells.studies.measures import at_most
from tests.wells.studies.planted import planted, twice


def test_the_sets_have_the_papers_sizes_and_one_class_share():
    wells = planted(10_000)
    study = study_split(wells)
    assert study.counts["wells"].tolist() == pytest.approx([7200, 1800, 1000], abs=1)
    shares = study.counts["serious"] / study.counts["wells"]
    assert shares.tolist() == pytest.approx([wells.serious.mean()] * 3, abs=0.001)
    assert len(study.places) == 6000


def test_a_sample_keeps_the_class_share_and_whole_wells():
    wells = twice(planted(2000))
    sample = at_most(wells, 1000, 0)
    assert len(sample) == pytest.approx(1000, abs=2)
    assert sample.serious.mean() == pytest.approx(wells.serious.mean(), abs=0.003)
    assert (sample.groups[::2] == sample.groups[1::2]).all()

import numpy as np
import pytest
from shapely import Point, Polygon

from leakcore.ui.figures.water import pairs_figure, piper_figure, piper_points, vote_figure
from leakcore.water import builtin_model, pair_votes, score
from leakcore.water.ensemble import most_telling
from tests.water.waters import BRINY, FRESH, demo_reading, read

RISE = np.sqrt(3) / 2


@pytest.mark.parametrize(
    ("ions", "corners"),
    [
        (("Ca", "Alk"), [(0, 0), (1.2, 0), (0.6, 1.2 * RISE)]),
        (("Na", "Cl"), [(1, 0), (2.2, 0), (1.6, 1.2 * RISE)]),
        (("Mg", "SO4"), [(0.5, RISE), (1.7, RISE), (1.1, 2.2 * RISE)]),
        (("Na", "Alk"), [(1, 0), (1.2, 0), (1.1, 0.2 * RISE)]),
    ],
)
def test_pure_salts_sit_at_the_corners(ions, corners):
    salt = dict.fromkeys(["Ca", "Mg", "Na", "Alk", "Cl", "SO4"], 0.001) | dict.fromkeys(ions, 100)
    np.testing.assert_allclose(piper_points(read(salt).data)[:, :, 0].T, corners, atol=0.001)


def test_the_diamond_point_lies_on_both_projections():
    x, y = piper_points(demo_reading().data)
    np.testing.assert_allclose(y[2] - y[0], np.sqrt(3) * (x[2] - x[0]))
    np.testing.assert_allclose(y[2] - y[1], -np.sqrt(3) * (x[2] - x[1]))


def test_there_is_no_diagram_without_all_major_ions():
    assert piper_figure(read(FRESH | {"Alk": ""}).data, 0) is None


@pytest.mark.parametrize("position", [0, 1])
def test_a_sample_is_drawn_on_the_side_of_the_line_that_its_pair_votes_for(position):
    samples = read(FRESH, BRINY).data
    votes = most_telling(pair_votes(builtin_model().ensemble, samples.iloc[[position]]), 6)
    figure = pairs_figure(votes, samples, position)

    def drawn(name):
        return [np.log(np.c_[trace.x, trace.y]) for trace in figure.select_traces({"name": name})]

    for vote, side, line, (here,) in zip(
        votes, drawn("expects high methane"), drawn("decision line"), drawn("this sample"), strict=True
    ):
        assert Polygon(side).contains(Point(here)) != vote.anomalous
        assert vote.intercept + line @ vote.slopes == pytest.approx([0, 0], abs=1e-4)


def test_the_vote_is_labelled_with_the_pairs_that_really_voted():
    row = score(read(FRESH)).iloc[0]
    assert row["pairs_voting"] < 1000
    assert vote_figure(row).data[0].y[-1].startswith(f"All {row['pairs_voting']} pairs")

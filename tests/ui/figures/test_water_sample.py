import numpy as np
import pytest
from shapely import Point, Polygon

from leakcore.ui.figures.water import pairs_figure
from leakcore.water import builtin_model, pair_votes
from leakcore.water.ensemble import most_telling
from tests.water.waters import BRINY, FRESH, read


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

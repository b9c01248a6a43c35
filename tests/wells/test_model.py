import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore import LeakcoreError
from leakcore.wells import TrainSettings, builtin_model, load_model, read_wells, score, train
from leakcore.wells.model import rebuild


def rewritten(data, member, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)) if name == member else source.read(name))
    return buffer.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize("dropped", [[], ["well_density"], ["spud_date", "latitude", "longitude"]])
def test_a_saved_model_scores_as_the_trained_one_did(history, fresh, tmp_path, dropped):
    model = train(read_wells(history.table.drop(columns=dropped)), TrainSettings(ratio=1.0))
    model.save(tmp_path / "a.model")
    opened = load_model(tmp_path / "a.model")
    assert opened.card == model.card and opened.to_bytes() == model.to_bytes()
    pd.testing.assert_frame_equal(score(fresh.reading(), opened), score(fresh.reading(), model))


@pytest.mark.slow
@given(st.floats(0, 0.999))
def test_a_file_cut_short_is_called_damaged(share):
    data = builtin_model().to_bytes()
    with pytest.raises(LeakcoreError, match="damaged"):
        load_model(data[: int(share * len(data))])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 99}, "newer leakcore"), ({"kind": "water"}, "a water model"), ({"model": {}}, "damaged")],
)
def test_a_file_of_another_kind_or_version_says_so(model, change, cause):
    with pytest.raises(LeakcoreError, match=cause):
        load_model(
            rewritten(model.to_bytes(), "model.json", lambda old: json.dumps(json.loads(old) | change))
        )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("field", "value"), [("left", 10**9), ("left", 0), ("feature", 200), ("value", np.nan)]
)
def test_a_broken_tree_never_reaches_the_kernel(model, field, value):
    nodes, buffer = model.vote.nodes.copy(), io.BytesIO()
    nodes[field][0] = value
    np.save(buffer, nodes)
    with pytest.raises(LeakcoreError, match="damaged"):
        load_model(rewritten(model.to_bytes(), "vote/nodes.npy", lambda _: buffer.getvalue()))


def test_the_starter_model_holds_aggregates_alone():
    model = builtin_model()
    assert (len(model.vote.nodes), model.preparation.leaks, model.card.synthetic) == (0, None, False)
    assert max(len(column.values) for column in model.preparation.copula.columns) <= 24
    assert all(words in " ".join(model.card.summary()) for words in ("Rezvandehy", "age alone", "your own"))


@pytest.mark.slow
def test_the_starter_model_is_what_the_public_wells_give(reference, alberta):
    rebuilt = rebuild(reference / "wells" / "alberta_tested_wells.csv")
    shipped, again = (score(alberta, model).sort_index() for model in (None, rebuilt))
    # Linear algebra differs in its last digits between processors, which can move a few draws.
    np.testing.assert_allclose(shipped["balanced_probability"], again["balanced_probability"], atol=0.01)
    assert shipped["in_domain"].all() and not shipped["synthetic"].any()


def test_a_model_of_format_1_keeps_its_ways_when_it_is_saved_again(fresh):
    opened = load_model(Path(__file__).parents[1] / "stored" / "0.1.0" / "wells.model")
    again = load_model(opened.to_bytes())
    assert again.calibration.of_means and not again.preparation.common_draws
    assert not any(feature.open_ended for feature in again.features)
    reading = read_wells(fresh.table.head(50))
    pd.testing.assert_frame_equal(score(reading, again), score(reading, opened))

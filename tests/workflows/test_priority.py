import pandas as pd
import pytest

from leakcore import LeakcoreError
from leakcore.priority import Recipe
from leakcore.store.workspace import Workspace
from leakcore.workflows import priority
from leakcore.workflows.lists import parse_filter


def homes(*latitudes):
    return pd.DataFrame({"Latitude": latitudes, "Longitude": -114.0})


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def scored():
    return pd.DataFrame(
        {
            "rank": [1, 2, 3],
            "well_id": list("ABC"),
            "tier": ["outside model", "not scored", "low"],
            "balanced_probability": [0.9, None, 0.1],
            "latitude": [52.0, 52.1, 52.2],
            "longitude": -114.0,
            "age_months": [100.0, 900.0, 500.0],
            "status": ["active", "reclaimed", "active"],
        }
    )


def test_a_layer_is_kept_replaced_and_removed(workspace):
    for places in (homes(52.0), homes(52.0), homes(52.0, 53.0)):
        priority.add_layer(workspace, places, "Homes")
    register = workspace.register()
    assert len(register.imports()) == 2
    assert len(priority.layers(Workspace(workspace.root))["Homes"].shapes) == 2
    register.undo_import(int(register.imports()["id"].iloc[-1]))
    assert len(priority.layers(workspace)["Homes"].shapes) == 1
    priority.remove_layer(workspace, "homes")
    assert priority.layers(workspace) == {}


def test_weights_are_saved_by_name(workspace):
    recipe = Recipe.parse(["age=0.3", "is:Type:a=b=2"])
    priority.save_recipe(workspace, "Ours", recipe)
    assert priority.saved_recipes(Workspace(workspace.root)) == {"Ours": recipe}
    priority.save_recipe(workspace, "Ours", None)
    assert priority.saved_recipes(workspace) == {}


def test_a_list_opens_on_a_priority_only_where_the_model_cannot_speak(scored):
    name, why = priority.opening_preset(scored, {})
    assert name == "Oldest first" and "1 are unlike" in why
    assert priority.opening_preset(scored.drop(columns="age_months"), {})[0] == "What is at stake nearby"
    assert priority.opening_preset(scored.assign(tier="low"), {}) == (None, "")


def test_wells_left_out_stretch_no_scale_and_come_last(scored):
    recipe = Recipe.parse(["age"])
    ranked = priority.rank_among(scored, recipe, parse_filter(["Status!=Reclaimed"]), {})
    whole = priority.with_the_rest(ranked, scored)
    assert whole["well_id"].tolist() == list("CAB")
    assert whole["priority"].fillna(-1).tolist() == [100, 0, -1]
    assert whole["model_rank"].tolist() == [3, 1, 2]
    with pytest.raises(LeakcoreError, match="No well passes"):
        priority.rank_among(scored, recipe, parse_filter(["status=plugged"]), {})

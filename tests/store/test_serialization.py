import json
import zipfile
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

from leakcore import water, wells
from leakcore.store.serialization import from_plain, stored_as, to_plain
from leakcore.wells.studies import load_evaluation

STORED = Path(__file__).parents[1] / "stored" / "0.1.0"


def members(data):
    with zipfile.ZipFile(BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(parts.pop("model.json"))["model"], parts


def part_like(new, old):
    """`new` without the fields that have been added since `old`."""
    if isinstance(old, dict):
        return {name: part_like(new[name], value) for name, value in old.items()}
    return [part_like(*pair) for pair in zip(new, old, strict=True)] if isinstance(old, list) else new


@dataclass(frozen=True)
class Later:
    count: Annotated[int, stored_as("wells")] = 0
    added: tuple[bool, ...] = (True,)


def test_a_new_field_takes_its_default_and_a_renamed_one_its_stored_value():
    assert from_plain(Later, {"wells": 3}) == Later(3, (True,))
    assert json.dumps(to_plain(Later(np.int64(3), (np.False_,)))) == '{"wells": 3, "added": [false]}'


def test_a_name_that_no_field_claims_is_not_quietly_dropped():
    with pytest.raises(ValueError, match="rows"):
        from_plain(Later, {"rows": 3})


@pytest.mark.parametrize(("engine", "name"), [(wells, "wells.model"), (water, "water.model")])
def test_a_released_model_is_written_back_with_all_that_it_held(engine, name):
    data = (STORED / name).read_bytes()
    (before, arrays), (after, again) = members(data), members(engine.load_model(data).to_bytes())
    assert part_like(after, before) == before and part_like(again, arrays) == arrays


def test_a_renamed_field_of_a_released_model_keeps_its_values():
    data = (STORED / "wells.model").read_bytes()
    stored = [limit["unseen"] for limit in members(data)[0]["domain"]["limits"]]
    assert min(stored) < 1
    assert [limit.unseen_share for limit in wells.load_model(data).domain.limits] == stored


def test_renamed_columns_of_released_studies_keep_their_values():
    [path] = STORED.glob("workspace/models/*/attached-studies.json")
    stored, studies = json.loads(path.read_bytes())["studies"], load_evaluation(path.read_bytes())
    assert studies.classifiers.scores["tp"].tolist() == stored["classifiers"]["scores"]["columns"]["found"]
    assert studies.sweep.within["tn"].tolist() == stored["sweep"]["within"]["columns"]["cleared"]
    assert studies.dropping["fp"].iloc[0] == stored["dropping"]["columns"]["false_alarms"][0]
    assert part_like(json.loads(studies.to_bytes())["studies"], stored) == stored

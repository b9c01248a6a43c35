import numpy as np
import pandas as pd
import pytest

from leakcore.wells import read_wells
from leakcore.wells.splits import IF_IT_LEAKS, SERIOUS_LEAK, folds, training_set_of


@pytest.mark.parametrize(
    ("dry", "meaning", "used"), [(1, IF_IT_LEAKS, 1499), (70, IF_IT_LEAKS, 1430), (80, SERIOUS_LEAK, 1500)]
)
def test_a_few_dry_wells_do_not_change_what_leak_reports_mean(history, dry, meaning, used):
    wells = training_set_of(
        read_wells(history.table.assign(label=history.table["label"].mask(np.arange(1500) < dry, "no leak")))
    )
    assert (wells.meaning, len(wells)) == (meaning, used)
    assert [f"{dry} row" in line for line in wells.unused] == [True] * (used < 1500)


@pytest.mark.parametrize("kept", [["well_id"], ["licence"], ["running", "licence"], ["running"], []])
def test_copies_of_a_well_share_a_group_however_they_are_named(history, kept):
    table = pd.concat([history.table.head(400)] * 3).assign(running=np.arange(1200).astype(str))
    table = table.drop(columns=list({"well_id", "licence", "running"} - set(kept)))
    wells = training_set_of(read_wells(table.rename(columns={"running": "ID"})))
    assert len(set(wells.groups)) == 400
    assert len(wells) == (400 if {"well_id", "licence"} & set(kept) else 1200)


def test_a_repeated_record_keeps_its_most_serious_result(history):
    table = history.table.head(400)
    wells = training_set_of(read_wells(pd.concat([table.assign(label="non serious"), table])))
    assert (len(wells), wells.serious.sum()) == (400, (table["label"] == "serious").sum())


def test_wells_that_merely_look_alike_stay_apart(history):
    wells = training_set_of(
        read_wells(history.table[["well_id", "deviated", "label"]].assign(licence="pending"))
    )
    assert len(set(wells.groups)) == 1500


def test_wells_without_ids_come_in_the_same_order_from_any_file(history):
    table = history.table.drop(columns=["well_id", "licence"])
    first, second = (training_set_of(read_wells(each)).table["latitude"] for each in (table, table[::-1]))
    assert list(first) == list(second)


def test_events_of_one_well_share_a_fold(history):
    table = history.table.head(600).assign(
        well_id=[f"100/06-{n // 2 % 30 + 1:02}-{n // 60 + 40:03}-08W5/0{n % 2 * 2}" for n in range(600)]
    )
    wells = training_set_of(read_wells(table))
    assert len(set(wells.groups)) == 300
    for train_rows, test_rows in folds(wells, 0):
        assert not set(wells.groups[train_rows]) & set(wells.groups[test_rows])

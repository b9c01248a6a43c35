import pandas as pd
import pytest

from leakcore.tables.columns.fields import template
from leakcore.tables.reading import Ambiguous, ReadOptions, Unreadable, Upload
from leakcore.wells.reading import read_wells
from leakcore.wells.reading.fields import WELL_FIELDS


def read(text, **mapping):
    return read_wells(Upload("t.csv", text.encode()), ReadOptions(mapping))


def fields_of(reading):
    return dict(zip(reading.matches["header"], reading.matches["field"], strict=True))


@pytest.mark.parametrize(
    "spelled", [lambda f: f.name, lambda f: f.title, lambda f: f"07. {f.title.upper()} "]
)
def test_every_field_reads_under_its_own_name(spelled):
    row = pd.DataFrame(
        {spelled(field): [field.example or None] for field in WELL_FIELDS if field.name != "uwi"}
    )
    assert list(read_wells(row).matches["field"]) == [
        field.name for field in WELL_FIELDS if field.name != "uwi"
    ]


def test_the_template_reads_once_filled_in():
    examples = ",".join(field.example for field in WELL_FIELDS if field.example)
    reading = read_wells(Upload("t.csv", template(WELL_FIELDS) + examples.encode()))
    assert reading.problems.empty and not reading.matches["assumed"].any()
    assert "21 of the 22 properties" in reading.summary()[1]


@pytest.mark.parametrize(
    "header",
    ["Max True Vertical Depth", "Plugback Depth", "TVD (m)", "Status date", "Gas rate", "AER Classification"],
)
def test_look_alikes_stay_the_users_own(header):
    assert list(read(f"UWI,{header}\nA,1\n").own) == [header]


def test_the_better_header_wins_unless_it_is_empty():
    assert fields_of(read("UWI,Depth,MD\nA,1,2\n")) == {"UWI": "well_id", "MD": "measured_depth_m"}
    assert "Depth" in fields_of(read("UWI,Depth,MD\nA,1,\n"))
    assert "TD (m)" in fields_of(read("UWI,TD (ft),TD (m)\nA,1000,304.8\n"))
    assert "MD" in fields_of(read("UWI,MD,Measured depth\nA,5,5\n"))


@pytest.mark.parametrize("headers", ["MD,Measured depth", "TD,Total depth", "Depth,Depth"])
def test_equally_good_headers_are_asked(headers):
    text = f"UWI,{headers}\nA,100,200\n"
    with pytest.raises(Ambiguous, match="could each be the measured depth") as asked:
        read(text)
    depths = [
        read(text, **answer.mapping).data["measured_depth_m"][0] for answer in asked.value.choices.values()
    ]
    assert depths == [100, 200]
    assert asked.value.layout == read(text, **answer_to(asked)).layout


def answer_to(asked):
    return next(iter(asked.value.choices.values())).mapping


def test_the_mapping_overrules_and_finds_the_header():
    reading = read(
        "Title\nNr,Teufe,MD,Class\nA,1000,5,II\n", nr="well_id", TEUFE="measured_depth_m:ft", Class="ignore"
    )
    assert reading.data.loc[0, ["well_id", "measured_depth_m"]].tolist() == ["A", 304.8]
    assert list(reading.own) == ["MD", "Class"]


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ({"Teuf": "measured_depth_m"}, 'no single column "Teuf".*"Teufe"'),
        ({"Teufe": "measured_dept"}, 'no field "measured_dept".*"measured_depth_m"'),
        ({"Teufe": "measured_depth_m:bbl"}, '"bbl" is not a unit'),
        ({"Teufe": "well_id", "Nr": "well_id"}, "both mapped"),
        ({}, 'No column .* "Nr", "Teufe"'),
    ],
)
def test_a_wrong_mapping_is_named(mapping, cause):
    with pytest.raises(Unreadable, match=cause) as refused:
        read("Nr,Teufe\nA,1\n", **mapping)
    assert list(refused.value.previews[""]) == ["Nr", "Teufe"]


def test_a_layout_is_its_headers_in_any_order_or_case():
    layouts = [read(text).layout for text in ("UWI,TD\nA,1\n", "td;uwi\n2;B\n", "UWI,TD (ft)\nA,10\n")]
    assert layouts[0] == layouts[1] != layouts[2]


def test_group_names_above_the_header_are_part_of_it():
    reading = read(",Surface casing,,Production casing,\nUWI,Depth,Grade,Depth,Grade\nA,300,J55,2000,L80\n")
    assert reading.data.loc[0, ["surface_casing_depth_m", "production_casing_depth_m"]].tolist() == [
        300,
        2000,
    ]
    assert reading.data["measured_depth_m"].isna().all()

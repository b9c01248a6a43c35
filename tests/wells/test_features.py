from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from leakcore import LeakcoreError
from leakcore.tables.reading import ReadOptions
from leakcore.wells import read_wells
from leakcore.wells.features import (
    blank_features,
    carried_columns,
    choose_features,
    column_problems,
    feature_table,
)


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        *(
            ({"licence_status": status}, "never")
            for status in ("Issued", "Suspension", "Unplugged", "Not plugged", "Active")
        ),
        *(
            ({"licence_status": status}, "abandoned")
            for status in ("RecCertified", "PA", "P&A", "ABD", "ABAN", "J&A", "Plugged OG Well")
        ),
        *(({"abandonment_type": word}, "never") for word in (None, "Never abandoned", "Not applicable")),
        ({"abandonment_type": "Not applicable", "licence_status": "Abandoned"}, "abandoned"),
        ({"licence_status": "Code 7"}, "unknown"),
        ({}, "unknown"),
    ],
)
def test_what_a_record_says_about_abandonment(history, record, expected):
    reading = read_wells(pd.DataFrame([{"well_id": "A", "measured_depth_m": 900, **record}]))
    well = feature_table(reading, choose_features(history.reading())).iloc[0]
    assert well["abandoned"] == (expected == "abandoned")
    assert (
        well["abandonment_type"] == "never abandoned"
        if expected == "never"
        else pd.isna(well["abandonment_type"])
    )


def with_columns(**columns):
    rows = len(next(iter(columns.values())))
    table = pd.DataFrame({"well_id": [f"W{number}" for number in range(rows)], **columns})
    return read_wells(table, ReadOptions({"Workover": "ignore"} if "Workover" in columns else {}))


def test_default_features_can_be_left_out_by_name():
    reading = with_columns(
        Operator=["A"], County=["Erie"], latitude=[42.9], longitude=[-78.8], Colour=["red"]
    )

    def names(*without):
        return {feature.name for feature in choose_features(reading, without=without)} - {"well_density"}

    assert names() == {"licensee", "county", "latitude", "longitude"}
    assert names("Place", "licensee") == {"county"}
    with pytest.raises(LeakcoreError, match='"Colour" is not a default feature'):
        names("Colour")


def test_spellings_of_a_licensee_are_one_category():
    reading = with_columns(licensee=["Acme Ltd.", "ACME  LTD", "Other", None])
    assert feature_table(reading, choose_features(reading))["licensee"].nunique() == 2


def test_a_users_column_is_read_in_the_models_unit_with_its_problems_logged():
    features = choose_features(with_columns(**{"Cement top (m)": ["100", "250"]}), ["cement top"])
    later = with_columns(**{"CEMENT_TOP (ft)": ["1000", "see file", "n/a", ""]})
    np.testing.assert_allclose(feature_table(later, features)["Cement top (m)"], [304.8, *[np.nan] * 3])
    assert 'row 2, "see file"' in column_problems(later, features)[0]


def test_a_users_dates_count_to_the_models_own_reference_date():
    reading = with_columns(Workover=["2021-01-15", "2023-07-01", None])
    [*_, feature] = choose_features(reading, ["Workover"])
    earlier = replace(feature, counted_to="2020-01-01")
    for each, months in ((feature, [12, -18, np.nan]), (earlier, [-12, -42, np.nan])):
        for source in (reading, replace(reading, own=carried_columns(reading, [each]))):
            np.testing.assert_array_equal(feature_table(source, [each])["Workover"], months)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"measured_depth_m": [900, None]}, [0, 1]),
        ({"measured_depth_m": [None]}, [1]),
        ({"deviated": [True]}, [np.nan]),
        ({"measured_depth_m": [None] * 60}, [np.nan] * 60),
    ],
)
def test_a_column_that_a_file_lacks_is_unknown_and_not_blank(columns, expected):
    tested = with_columns(measured_depth_m=[900, None] * 20)
    features = choose_features(tested)
    features += blank_features(feature_table(tested, features), features)
    reading = with_columns(**columns)
    np.testing.assert_array_equal(feature_table(reading, features)["measured_depth_m is blank"], expected)
    alone = replace(reading, data=reading.data.head(1), own=carried_columns(reading, features).head(1))
    np.testing.assert_array_equal(feature_table(alone, features)["measured_depth_m is blank"], expected[:1])

import pandas as pd
import pytest

from leakcore.wells import read_wells
from leakcore.wells.features import choose_features, feature_table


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

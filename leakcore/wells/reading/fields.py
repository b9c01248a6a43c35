"""The fields of a well and of a test. `fields.toml` declares each: its headers, unit and possible values."""

from dataclasses import replace
from pathlib import Path

from leakcore.geo.coordinates import COORDINATES
from leakcore.tables.columns.declarations import Declarations
from leakcore.tables.columns.fields import Field
from leakcore.tables.profiles import load_profiles

SERIOUS, NON_SERIOUS, NO_LEAK = "serious", "non serious", "no leak"
LABELS = (NO_LEAK, NON_SERIOUS, SERIOUS)
"""The outcomes of a test, least serious first."""

AGES_AT = "2022-01-01"
"""Ages are months before this date, as in the paper, so that no result depends on today's."""

FROM_UWI = "UWI (bottom-hole, approximate)"
DECLARED = Declarations(Path(__file__).with_suffix(".toml"))
PROFILES = load_profiles(Path(__file__).with_name("profiles"))


def _span(first: str, last: str) -> tuple[Field, ...]:
    names = list(DECLARED.fields)
    return tuple(DECLARED.fields.values())[names.index(first) : names.index(last) + 1]


WELL_ID, UWI, LICENCE, LABEL, TEST_DATE = (
    DECLARED.fields[name] for name in ("well_id", "uwi", "licence", "label", "test_date")
)
PROPERTIES = _span("deviated", "production_months")
"""The 22 properties of Rezvandehy & Mayer (2023), Table 1."""
PARCEL_FIELDS = _span("lsd", "meridian")
LOCATION_FIELDS = (*COORDINATES.fields.values(), *_span("lsd", "location_source"))
WELL_FIELDS = (*_span("well_id", "pool"), *LOCATION_FIELDS, *_span("spud_date", "test_date"))
"""Every field that a column of a wells file can be mapped to."""

TEST_DETAILS = _span("flow_rate_m3_d", "notes")
_DATE = replace(TEST_DATE, fallbacks=(*TEST_DATE.fallbacks, "date"))
REPORT_FIELDS = (WELL_ID, LICENCE, LABEL, _DATE, *_span("flow_rate_m3_d", "resolution_date"))
"""Every field that a column of a file of tests can be mapped to."""

_ALL = frozenset(field.name for field in (*WELL_FIELDS, *TEST_DETAILS))
TRAINING_NEEDS = _ALL - {"easting", "northing", "point"}
"""The fields worth a question in training, which can do without a map."""
SCORING_NEEDS = _ALL - {field.name for field in (LABEL, TEST_DATE, *TEST_DETAILS)}
"""The same for scoring or ranking, which can do without test results."""
PLACE_NEEDS = frozenset(field.name for field in (WELL_ID, UWI, *LOCATION_FIELDS)) | {"spud_date"}
"""The same for wells that only stand near something else."""

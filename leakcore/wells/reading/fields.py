"""The fields of a well, each declared once: headers that mean it, its unit and the values that can occur."""

from dataclasses import replace

from leakcore.geo.coordinates import BOTTOM_HOLE_FIELDS, COORDINATE_FIELDS
from leakcore.tables.columns.fields import Field, spellings

SERIOUS, NON_SERIOUS, NO_LEAK = "serious", "non serious", "no leak"
LABELS = (NO_LEAK, NON_SERIOUS, SERIOUS)
"""The outcomes of a test, least serious first."""

AGES_AT = "2022-01-01"
"""Ages are months before this date, as in the paper, so that no result depends on today's."""

FROM_UWI = "UWI (bottom-hole, approximate)"

_NUMBER = "|number|no|num|nbr|id"
_DATE = "date|dt"


# fmt: off
def _casing(name: str, words: str, depth: float, size: tuple[float, float], examples: str) -> list[Field]:
    label, casing, example = f"{name.capitalize()} casing", "casing|csg|cas", examples.split()
    return [
        Field(f"{name}_casing_depth_m", f"{label} depth", "m", "number",
              spellings(words, casing, "depth|set depth|setting depth|shoe depth|shoe|md"),
              possible=(1, 13_000), usual=(1, depth), example=example[0]),
        Field(f"{name}_casing_size_mm", f"{label} size", "mm", "number",
              spellings(words, casing, "size|diameter|diam|od|outside diameter"),
              possible=(20, 1_100), usual=size, example=example[1]),
        Field(f"{name}_casing_weight_kg_m", f"{label} weight", "kg/m", "number",
              spellings(words, casing, "weight|wt|density"), possible=(1, 600), example=example[2]),
        Field(f"{name}_casing_grade", f"{label} grade", "", "category",
              spellings(words, casing, "grade|steel grade"), example=example[3]),
    ]


def _cumulative(fluid: str, words: str, unit: str, example: str) -> Field:
    aliases = (*spellings("cumulative|cum|cumul|total|lifetime", words, "|prod|production|produced|volume"),
               *spellings("cumulative|cum", "prod|production", words),
               *spellings(words, "|prod|production", "cum|cumulative"))
    return Field(f"cumulative_{fluid}_{unit}", f"Cumulative {fluid}", unit, "number", aliases,
                 possible=(0, 1e9), example=example)


PROPERTIES = (
    Field("deviated", "Deviated", "", "flag",
          spellings("|is", "deviated|directional", "|hole|well|flag"), example="no"),
    Field("horizontal", "Horizontal", "", "flag",
          spellings("|is", "horizontal|horiz|hz", "|hole|well|flag|drill"), example="no"),
    *_casing("surface", "surface|surf|sfc", 1_500, (100, 800), "350 219.1 35.7 J-55"),
    *_casing("production", "production|prod", 7_000, (50, 400), "1850 139.7 23.1 L-80"),
    Field("measured_depth_m", "Measured depth", "m", "number",
          ("md", "md all wells", "tmd", "total measured depth", "measured total depth", "total depth md"),
          (spellings("final|well|", "total depth|td"), "drillers total depth", "driller td", "drilled depth",
           "total dep", "max md", "well depth", "depth"),
          possible=(1, 13_000), usual=(1, 7_000), example="1850"),
    Field("bottom_hole_temperature_c", "Bottom-hole temperature", "deg C", "number",
          (*spellings("bh|bottom hole|borehole", "temp|temperature"), "bht"),
          possible=(-10, 400), usual=(0, 130), example="62"),
    Field("formation", "Formation", "", "category",
          spellings("prod inject|producing|production|prod|target", "formation|frmtn|fm|zone"),
          ("formation name", "frmtn", "geological formation", "objective formation"), example="Kcadomin"),
    Field("licence_status", "Licence status", "", "category",
          spellings("|current|well", "licence|lic", "status"),
          ("well status", "current status", "current well status", "well status text", "status"),
          example="Suspension"),
    Field("age_months", "Age", "months", "number", ("month well spudded", "months since spud", "well age"),
          possible=(-1_200, 2_500), usual=(100, 2_500)),
    Field("well_density", "Well density", "", "number", ("no well", "regional well density"),
          possible=(0, 100_000)),
    Field("abandonment_type", "Abandonment type", "", "category",
          spellings("surface|surf|", "abandonment|aband", "type|method"), example="Plate"),
    Field("months_since_abandonment", "Time since abandonment", "months", "number",
          ("months abandoned",), possible=(-1_200, 2_500)),
    _cumulative("gas", "gas", "e3m3", "33500"),
    _cumulative("oil", "oil", "m3", "0"),
    _cumulative("water", "water|wtr", "m3", "575"),
    Field("production_months", "Time in production", "months", "number",
          (*spellings("total|", "production|producing|prod", "month|months"),
           *spellings("total|", "months", "produced|producing|in production|on production")),
          possible=(0, 2_500), example="134"),
)
"""The 22 properties of Rezvandehy & Mayer (2023), Table 1."""

_UWI_OR_API = (
    *spellings("|abbreviated|formatted|display|sort|cpa|well", "uwi|unique well identifier|unique well id"),
    *spellings("uwi", "display|formatted|label|api"), "api uwi",
    *spellings("api", "14|12|10|well|", _NUMBER), "well api", "api label", "us well number",
)

WELL_ID = Field("well_id", "Well ID", "", "id", (),
                (*_UWI_OR_API, *spellings("|abbreviated|cpa|cpa pretty", "well id|well identifier"),
                 "well", "id"), example="100/06-12-045-08W5/00")
UWI = Field("uwi", "UWI or API number beside another ID", "", "id", (), _UWI_OR_API)
LICENCE = Field("licence", "Licence", "", "id", spellings("|well", "licence|lic", _NUMBER),
                (*spellings("permit", _NUMBER), *spellings("wa|well authorization", _NUMBER),
                 "lic wa wid permit"), example="0123456")
LABEL = Field("label", "Test result", "", "category",
              spellings("leak|leakage|scvf|scvf gm|aer scvf", "class|classification|label|severity"),
              spellings("class|classification|severity|field result|result|outcome|serious"),
              example=NON_SERIOUS)
TEST_DATE = Field("test_date", "Test date", "", "date", ("date tested", "scvf test date"),
                  spellings("report|reported|inspection|visit", _DATE), example="2019-08-14")

TEST_DETAILS = (
    Field("flow_rate_m3_d", "Flow rate", "m3/d", "number",
          spellings("|vent|gas|scvf", "flow rate", "|m3 day"), possible=(0, 1e7)),
    Field("pressure_kpa", "Pressure", "kPa", "number",
          spellings("|stabilized", "shut in pressure|build up pressure"), possible=(0, 1e6)),
    Field("crew", "Crew", "", "text", (), ("inspector", "tested by")),
    Field("notes", "Notes", "", "text", ("field notes",), ("comments", "remarks")),
)
REPORT_FIELDS = (
    WELL_ID, LICENCE, LABEL, replace(TEST_DATE, fallbacks=(*TEST_DATE.fallbacks, "date")), *TEST_DETAILS,
    Field("resolution", "Resolution", "", "category", spellings("reported|", "resolution", "|type")),
)
"""Every field that a column of a file of tests can be mapped to."""

PARCEL_FIELDS = tuple(
    Field(name, label, "", "text", (), spellings("surface|surf|well|", words))
    for name, label, words in (
        ("lsd", "Legal subdivision", "legal subdivision|lsd|ls"),
        ("section", "Section", "section|sec|sect|sc"),
        ("township", "Township", "township|twp|twn"),
        ("range", "Range", "range|rge|rng|rg"),
        ("meridian", "Meridian", "meridian|mer|m|w"),
    )
)
"""A legal subdivision in five columns, which count only together."""

LOCATION_FIELDS = (
    *COORDINATE_FIELDS,
    *BOTTOM_HOLE_FIELDS,
    *PARCEL_FIELDS,
    Field("surface_location", "Surface location", "", "text",
          spellings("surface|surf", "location|loc|dls|lsd|legal|legal location")),
    Field("bottom_location", "Bottom-hole location", "", "text",
          spellings("bottom|bottom hole|bh", "location|loc|dls|lsd")),
    Field("land_description", "Legal land description", "", "text", (),
          spellings("legal location|legal description|land location|dls location|dls|lld|ats|location")),
    Field("location_source", "Location source", "", "text"),
)

WELL_FIELDS = (
    WELL_ID,
    UWI,
    Field("well_name", "Well name", "", "text", (), ("name", "lease name", "farm name", "farm"),
          example="ACME PEMBINA 6-12-45-8"),
    LICENCE,
    Field("licensee", "Licensee", "", "text", ("licensee name", "current licensee"),
          (*spellings("|current|cur", "operator", "name|"), "company name", "company",
           "licensee code", "owner"), example="Acme Energy"),
    Field("well_type", "Well type", "", "text", (), ("well type label", "well type", "well type code")),
    Field("county", "County", "", "text", (), ("county name", "county", "parish")),
    Field("field", "Field", "", "text", (), ("field name", "field", "field code")),
    Field("pool", "Pool", "", "text", (), ("pool name", "pool", "pool code")),
    *LOCATION_FIELDS,
    Field("spud_date", "Spud date", "", "date", (*spellings("|date|date well", "spud|spudded"), "spud dt"),
          (*spellings("drill|drilled|drilling|final drill|finished drilling|fin drl|rig release", _DATE),
           "fd date", "date drilled", "date rig released", "spud year", "year drilled"),
          example="1998-03-21"),
    Field("abandonment_date", "Abandonment date", "", "date",
          (*spellings("surface|surf|", "abandonment|abandoned|abandon|aband", _DATE), "date abandoned"),
          (*spellings("plug|plugged|plugging", _DATE), "date plugged", "date well plugged"),
          example="2012-10-02"),
    Field("trajectory", "Trajectory", "", "category",
          spellings("|well|wellbore|hole", "configuration|profile|slant|direction|orientation"),
          ("drill type",)),
    *PROPERTIES,
    LABEL,
    TEST_DATE,
)
"""Every field that a column of a wells file can be mapped to."""
# fmt: on

"""A file of water samples, in any layout, as one clean table."""

from collections.abc import Collection

from leakcore.geo.coordinates import COORDINATE_FIELDS
from leakcore.tables.columns.cells import read_cells
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import recogniser
from leakcore.tables.reading import Reading, ReadOptions, Source, listed
from leakcore.water.reading.fields import FIELDS, LABEL, SAMPLE_FIELDS
from leakcore.water.reading.long import is_long
from leakcore.water.reading.names import parse_name
from leakcore.water.reading.profiles import PROFILES
from leakcore.water.reading.samples import read_stations, with_stations
from leakcore.water.reading.table import read_table
from leakcore.water.reading.transposed import transposed_to_long

_LAYOUTS = ("wide", "long", "transposed")
_ALWAYS_NEEDED = FIELDS.keys() - {field.name for field in (*COORDINATE_FIELDS, LABEL)}
_is_field = recogniser(SAMPLE_FIELDS)


def _is_header(text: str) -> bool:
    """A row with many an "NA" has gaps, not many columns of sodium."""
    if key(text) == "na":
        return text == "Na"
    return _is_field(text) or parse_name(text).is_result


def read_samples(
    source: Source,
    options: ReadOptions | None = None,
    *,
    stations: Source | None = None,
    needs: Collection[str] | None = None,
) -> Reading:
    """Read a table with a row for each sample, a row for each result, or a column for each sample.

    Parameters
    ----------
    options : ReadOptions, optional
        Corrections to how columns and units are read.
    stations : path, Upload or DataFrame, optional
        A table of sites, which gives coordinates to the samples that have none.
    needs : collection of str, optional
        Which of `label` and the coordinates are worth a question; by default all. Any other doubt is asked.

    Returns
    -------
    Reading
        `.data` has sample_id, site_id, sample_date, latitude, longitude and label, then every analyte (mg/L,
        uS/cm, deg C, NTU, mol % or per mil) beside its `_censored`, which is true where the value is a
        reporting limit. `CH4_above` is true where methane is a lower bound, `CH4_note` says why a methane
        result could not be used as it stood, and `suspected_control` why a sample may be a blank.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"Sample": ["A", "B"], "Methane (ug/L)": ["17100", "<5"]})
    >>> read_samples(table).data[["sample_id", "CH4", "CH4_censored"]]
      sample_id     CH4  CH4_censored
    0         A  17.100         False
    1         B   0.005          True
    """
    needs = None if needs is None else {*needs, *_ALWAYS_NEEDED}
    with read_cells(source, options, known=_is_header, profiles=PROFILES, needs=needs) as cells:
        sites = None if stations is None else read_stations(cells, stations)
        if (layout := cells.options.layout) not in (None, *_LAYOUTS):
            raise cells.refusal(f'The layout of a water file is one of {listed(_LAYOUTS)}, not "{layout}".')
        report = transposed_to_long(source, cells) if layout in (None, "transposed") else None
        if report is None and layout == "transposed":
            raise cells.refusal(f"{cells.name} does not list analytes down one of its first columns.")
        layout = layout or ("transposed" if report else "long" if is_long(cells) else "wide")
        cells.found["layout"] = layout
        reading = read_table(report or cells, long=layout != "wide")
        return reading if sites is None else with_stations(reading, cells, sites)

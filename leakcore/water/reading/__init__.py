"""A file of water samples, in any layout, as one clean table."""

from leakcore.tables.columns.cells import read_cells
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import recogniser
from leakcore.tables.reading import Reading, ReadOptions, Source
from leakcore.water.reading.fields import SAMPLE_FIELDS
from leakcore.water.reading.long import is_long, read_long
from leakcore.water.reading.names import parse_name
from leakcore.water.reading.samples import with_stations
from leakcore.water.reading.transposed import transposed_to_long
from leakcore.water.reading.wide import read_wide

_is_field = recogniser(SAMPLE_FIELDS)


def _is_header(text: str) -> bool:
    """A row with many an "NA" has gaps, not many columns of sodium."""
    if key(text) == "na":
        return text == "Na"
    return _is_field(text) or parse_name(text).is_result


def read_samples(
    source: Source, options: ReadOptions | None = None, *, stations: Source | None = None
) -> Reading:
    """Read a table with a row for each sample, a row for each result, or a column for each sample.

    Parameters
    ----------
    options : ReadOptions, optional
        Corrections to how columns and units are read.
    stations : path, Upload or DataFrame, optional
        A table of sites, which gives coordinates to the samples that have none.

    Returns
    -------
    Reading
        `.data` has sample_id, site_id, sample_date, latitude, longitude and label, then every analyte (mg/L,
        uS/cm, deg C or NTU) beside its `_censored`, which is true where the value is a reporting limit.
        `CH4_note` says why a methane result could not be used as it stood.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"Sample": ["A", "B"], "Methane (ug/L)": ["17100", "<5"]})
    >>> read_samples(table).data[["sample_id", "CH4", "CH4_censored"]]
      sample_id     CH4  CH4_censored
    0         A  17.100         False
    1         B   0.005          True
    """
    cells = read_cells(source, options, known=_is_header)
    cells = transposed_to_long(source, cells) or cells
    samples = read_long(cells) if is_long(cells) else read_wide(cells)
    reading = cells.reading(samples.data, samples.matches, samples.positions, samples.own)
    return reading if stations is None else with_stations(reading, cells, stations)

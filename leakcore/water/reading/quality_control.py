"""Which rows are samples of water or of its gas, rather than quality control or solids."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells
from leakcore.tables.reading import counted
from leakcore.tables.text import keyword, take_by_code, to_mask
from leakcore.water.reading.fields import combine, per_row, text_column
from leakcore.water.reading.headings import Matrix
from leakcore.water.reading.profiles import PATTERNS, words_under

QUALITY_CONTROL = "quality control, not a sample"


def says(text: str, pattern: str) -> bool:
    """Whether a text's words fit one of `PATTERNS`."""
    return bool(PATTERNS[pattern].search(re.sub(r"[\W_]+", " ", text[:200].lower()).strip()))


def parse_matrix(text: str) -> Matrix:
    """What a matrix's name or code stands for."""
    kinds = (Matrix.CONTROL, Matrix.WATER, Matrix.OTHER, Matrix.GAS)
    return next((kind for kind in kinds if says(text, f"{kind.name.lower()}_matrix")), Matrix.UNSTATED)


def is_control(sample_type: str) -> bool:
    """Whether a sample of this type is not water from a site. A duplicate taken in the field is.

    >>> [is_control(text) for text in ("FIELDBLANK", "Rinsate", "QC Duplicate", "Routine - QA passed")]
    [True, True, False, False]
    """
    checking = says(sample_type, "quality_control") and not says(sample_type, "duplicate")
    return checking or says(sample_type, "made_in_a_laboratory")


def _named(names: pa.Array, *patterns: str) -> np.ndarray:
    form = "|".join(PATTERNS[name].pattern for name in patterns)
    return to_mask(pc.match_substring_regex(names, form, ignore_case=True))


def water_rows(cells: Cells, headers: Mapping[str, str]) -> tuple[np.ndarray, pd.Categorical]:
    """A mask of the rows to keep, and each row's matrix. The others are recorded. `headers` are by field."""
    kept = np.ones(len(cells), bool)

    def leave_out(rows: np.ndarray, why: str, header: str) -> None:
        cells.leave_out(rows & kept, why, header)
        kept[rows] = False

    for header in filter(None, map(headers.get, ("sample_type", "control_type"))):
        types, words = text_column(cells, header), words_under(cells, header)
        said = {text: words.get(keyword(text)) for text in types.categories}
        controls = [to == "control" if to else is_control(text) for text, to in said.items()]
        leave_out(np.array(controls)[types.codes], QUALITY_CONTROL, header)
    matrix = combine(parse_matrix, text_column(cells, headers.get("matrix")))
    for kind, why in ((Matrix.CONTROL, QUALITY_CONTROL), (Matrix.OTHER, "not a sample of water")):
        leave_out(per_row(matrix, kind.__eq__), why, headers.get("matrix", ""))
    if "sample_id" in headers:
        names, codes = cells.distinct(headers["sample_id"])
        for form, why in (("named_blank", QUALITY_CONTROL), ("named_limit", "a limit, not a sample")):
            leave_out(take_by_code(_named(names, form), codes, False), why, headers["sample_id"])
    return kept, matrix


def suspected_controls(cells: Cells, samples: pd.DataFrame) -> pd.Series:
    """Why each sample may be no sample of a well. A name alone is too little to leave it out."""
    ids, sites, why = samples["sample_id"], samples["site_id"], '" is named like a blank, a spike or a limit.'
    by_id = _named(pa.array(ids), "like_a_control") & (ids != sites).to_numpy()  # not made from the site
    names = ids[by_id].combine_first(sites[_named(pa.array(sites), "named_blank", "named_limit")])
    reasons = ('"' + names + why).reindex(samples.index)
    if count := reasons.count():
        cells.notes.append(f"Suspected controls, kept and marked: {counted(count, 'sample')}.")
    return reasons


def note_surface_water(cells: Cells, headers: Mapping[str, str], rows: np.ndarray) -> None:
    """Say how many of the samples in these rows the file places in a stream or a lake."""
    columns = (text_column(cells, headers.get(field)) for field in ("matrix", "site_type"))
    surface = [per_row(column, lambda text: says(text, "surface_water"))[rows] for column in columns]
    if count := np.any(surface, axis=0).sum():
        cells.notes.append(
            f"Surface water: {counted(count, 'sample')}, kept, though the screening is meant for groundwater."
        )

"""Which rows are samples of water, rather than quality control, gas or solids."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.fields import key
from leakcore.tables.reading import counted
from leakcore.water.reading.fields import combine, per_row, text_column

QUALITY_CONTROL = "quality control, not a sample"
GAS = "gas"
NOT_WATER = "not a sample of water"

STANDARD = r"s?mcls?|standards?|guidelines?|criteri(a|on)|limits?|(action|screening) levels?"
"""How reports name the limits that they print beside their samples."""

# The short codes are those of EQuIS and of the USGS.
_WATER = re.compile(r"water|aqueous|dissolved|^(w[a-pr-z]?q?|gw|sw|dw|aq)$")
_MATRICES = {
    QUALITY_CONTROL: re.compile(r"\b(blank|qc|quality control)\b|^(wq|sq|oaq?)$"),
    "": _WATER,
    NOT_WATER: re.compile(
        r"\b(soil|sediment|solids?|sludge|tissue|biological|habitat|oil|condensate|air|vapou?r)\b"
        r"|^(s[bcelos]|b[a-y]|t[ap]|g[est]|a[adeis])q?$"
    ),
    GAS: re.compile(r"\b(gas|headspace)\b|^g[al]$"),
}
_FIELD_DUPLICATE = re.compile(r"field (dup|rep|split)|blind dup")
_CONTROL = re.compile(
    r"\b(blank|spike[ds]?|qa|qc|quality control|control sample|calibration|reference (material|sample)|"
    r"lab(oratory)? (control|dup\w*|rep\w*))\b|^([aeflmrt]b|bsd?|msd?|sd|l[rd]|lcsd?|kd|rm)$"
)
_USGS_CONTROL = re.compile(r"^[123468b]$")
_NAMED_BLANK = r"(field|trip|travel|equipment|method|lab|rinse|rinsate)[ _-]?blanks?([^a-z]|$)"
_NAMED_LIMIT = rf"^((epa|federal|state|drinking water|reporting|(method )?detection) )?({STANDARD}|mdl)$"
_SURFACE = re.compile(r"\b(surface ?water|stream|river|creek|lake|pond|reservoir|estuary)\b|^(wsq?|sw)$")


def _words(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text[:200].lower()).strip()


def _matrix(text: str) -> str:
    return next((why for why, form in _MATRICES.items() if form.search(_words(text))), "")


def water_rows(cells: Cells, headers: Mapping[str, str]) -> np.ndarray:
    """A mask of the rows to keep. The others are recorded as left out. `headers` are by field."""
    kept = np.ones(len(cells), bool)

    def leave_out(rows: np.ndarray, why: str, header: str) -> None:
        cells.leave_out(rows & kept, why, header)
        kept[rows] = False

    if header := headers.get("sample_type"):
        control = _USGS_CONTROL if key(header) == "samptypecd" else _CONTROL
        types = combine(_words, text_column(cells, header))
        is_control = per_row(
            types, lambda text: bool(control.search(text)) and not _FIELD_DUPLICATE.search(text)
        )
        leave_out(is_control, QUALITY_CONTROL, header)
    if header := headers.get("matrix"):
        matrices = combine(_matrix, text_column(cells, header))
        for why in (QUALITY_CONTROL, NOT_WATER):
            leave_out(per_row(matrices, why.__eq__), why, header)
    for header in filter(None, map(headers.get, ("sample_id", "site_id"))):
        text, codes = cells.distinct(header)
        for form, why in ((_NAMED_BLANK, QUALITY_CONTROL), (_NAMED_LIMIT, "a limit, not a sample")):
            named = np.append(np.asarray(pc.match_substring_regex(text, form, ignore_case=True)), False)
            leave_out(named[codes], why, header)
    return kept


def exclusion_summary(cells: Cells) -> str:
    """Why rows were left out, for a message."""
    return " ".join(f"{counted(count, 'row')}: {why}." for why, count in cells.left_out.items())


def called_water(cells: Cells, headers: Mapping[str, str]) -> np.ndarray:
    """The rows whose matrix is given, and is water."""
    return per_row(text_column(cells, headers.get("matrix")), lambda text: bool(_WATER.search(_words(text))))


def called_gas(cells: Cells, headers: Mapping[str, str]) -> np.ndarray:
    """The rows whose matrix is a gas."""
    return per_row(text_column(cells, headers.get("matrix")), lambda text: _matrix(text) == GAS)


def note_surface_water(cells: Cells, headers: Mapping[str, str], rows: np.ndarray) -> None:
    """Say how many of the samples in these rows the file places in a stream or a lake."""
    columns = (text_column(cells, headers.get(field)) for field in ("matrix", "site_type"))
    surface = [per_row(column, lambda text: bool(_SURFACE.search(_words(text))))[rows] for column in columns]
    if count := np.any(surface, axis=0).sum():
        cells.notes.append(
            f"Surface water: {counted(count, 'sample')}, kept, though the screening is meant for groundwater."
        )

"""What a file holds: wells, test results, water samples, a map layer or a model."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import PurePath

import pandas as pd
import pyarrow as pa
import shapely

from leakcore.campaign.results import RESULT_FIELDS
from leakcore.campaign.sheet import RESULT
from leakcore.errors import LeakcoreError
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Model, Workspace
from leakcore.tables.columns.cells import Cells, read_cells
from leakcore.tables.columns.fields import Field
from leakcore.tables.columns.matching import recogniser, sampled_values
from leakcore.tables.reading import ReadOptions, Upload, listed
from leakcore.water import model as water_model
from leakcore.water.reading import SAMPLE_FIELDS
from leakcore.water.reading.names import parse_name
from leakcore.water.reading.profiles import PROFILES as LABORATORIES
from leakcore.wells import model as well_model
from leakcore.wells.reading import fields as wells
from leakcore.wells.reading.identifiers import identify

WELLS, TESTS, SAMPLES, LAYER, MODEL = "wells", "test results", "water samples", "map layer", "model"
KINDS = (WELLS, TESTS, SAMPLES, LAYER, MODEL)

_LOADERS: dict[str, Callable[[bytes], Model]] = {
    well_model.KIND: well_model.load_model,
    water_model.KIND: water_model.load_model,
}
_FIELDS = {field.name: field for field in wells.WELL_FIELDS}
_ENOUGH_ANALYTES, _ROWS_SEEN = 3, 200


@dataclass(frozen=True)
class Proposal:
    """The `kinds` that a file may be, and `why`, as a sentence. With more than one, a person must say."""

    kinds: tuple[str, ...]
    why: str

    @property
    def kind(self) -> str | None:
        """None when in doubt."""
        return self.kinds[0] if len(self.kinds) == 1 else None


def propose_kind(file: Upload) -> Proposal:
    r"""Say which of `KINDS` a file is, from its headers and first rows. Nothing is stored.

    >>> propose_kind(Upload("a.csv", b"Site,Methane (mg/L)\nW1,12\n"))
    Proposal(kinds=('water samples',), why='It has results for CH4.')
    """
    if PurePath(file.name).suffix.lower() == ".model":
        return Proposal((MODEL,), "Its name ends in .model.")
    known = recogniser((*wells.WELL_FIELDS, *wells.REPORT_FIELDS, *SAMPLE_FIELDS))
    try:
        cells = read_cells(
            file, ReadOptions(sample=True), known=known, profiles=(*wells.PROFILES, *LABORATORIES)
        )
    except LeakcoreError:
        # The reader of wells then shows the fault, beside the settings that mend it.
        return Proposal((WELLS,), "It does not open as it stands, so it is tried as wells.")
    return _from_cells(cells)


def _from_cells(cells: Cells) -> Proposal:
    if cells.profile in LABORATORIES:
        return Proposal((SAMPLES,), "It has the layout of a known laboratory or water database.")
    if {"chosen_because", RESULT} <= set(cells.headers):
        return Proposal((TESTS,), "It is a field plan.")
    described = _headers(cells, (*wells.PROPERTIES, _FIELDS["spud_date"]))
    named = _headers(cells, (wells.UWI, wells.LICENCE)) or _with_well_ids(cells)
    if analytes := _analytes(cells):
        said = f"It has results for {listed(analytes, 3)}".replace('"', "")
        if cells.profile or (named and described):
            return Proposal((WELLS, SAMPLES), f"{said}, but also describes oil and gas wells.")
        return Proposal((SAMPLES,), f"{said}.")
    placed = _headers(cells, (_FIELDS[name] for name in ("latitude", "northing", "point")))
    results = _headers(cells, (wells.LABEL, *(field for field in RESULT_FIELDS if field.name == RESULT)))
    reported = _headers(cells, wells.TEST_DETAILS[:2])
    if results and not placed and (reported or not (described or cells.profile)):
        return Proposal((TESTS,), f"It has {listed(results, 2)}, and no coordinates.")
    if _has_lines_or_areas(cells):
        kinds = (LAYER, WELLS) if named else (LAYER,)
        return Proposal(kinds, "It holds lines or areas.")
    if cells.profile:
        return Proposal((WELLS,), f"It has the layout of {cells.profile.title}.")
    if results and not described:
        return Proposal((WELLS, TESTS), f"It has {listed(results, 2)} and places, but no well properties.")
    if named or len(described) > 1 or _headers(cells, (_FIELDS["spud_date"],)) or "well_id" in cells.headers:
        return Proposal((WELLS,), f"It has {listed([*named, *described] or ['well_id'], 3)}.")
    if placed:
        return Proposal((WELLS, LAYER), "It has places, but no UWI, API number or licence.")
    return Proposal((WELLS, TESTS, SAMPLES), f"Its columns are {listed(cells.headers, 5)}.")


def _headers(cells: Cells, fields: Iterable[Field]) -> list[str]:
    return list(filter(recogniser(fields), cells.headers))


def _with_well_ids(cells: Cells) -> list[str]:
    """The columns whose first values are mostly UWIs or API numbers, if they could name a well at all."""
    found = []
    for header in _headers(cells, (wells.WELL_ID,)) or cells.headers[:1]:
        if values := sampled_values(cells, header)[:_ROWS_SEEN]:
            ids = identify(pa.array(values, pa.string()))
            found += [header] if (ids.is_uwi | ids.is_api).mean() > 0.5 else []
    return found


def _analytes(cells: Cells) -> list[str]:
    """Those that the headers name, or else one column's values. Without methane it takes a few."""
    texts = [header for header in cells.headers if cells.column(header).type == pa.string()]
    in_columns = (sampled_values(cells, header) for header in texts)
    # A column that names analytes has few values. "CA" and "MN" in one may be states.
    listing = (
        [each for each in values if len(each) > 2] for values in in_columns if len(values) < _ROWS_SEEN
    )
    for words in (cells.headers, *listing):
        names = (parse_name(each) for each in words)
        found = list(dict.fromkeys(name.analyte.name for name in names if name.is_result and name.analyte))
        if len(found) >= _ENOUGH_ANALYTES or any("CH4" in name for name in found):
            return found
    return []


def _has_lines_or_areas(cells: Cells) -> bool:
    for header in cells.headers:
        column = cells.column(header)[:_ROWS_SEEN]
        if column.type == pa.binary():
            shapes = shapely.from_wkb(column.to_numpy(), on_invalid="ignore")
        elif column.type == pa.string():
            shapes = shapely.from_wkt(
                pd.Series(column, dtype="str").dropna().to_numpy(object), on_invalid="ignore"
            )
        else:
            continue
        if (shapely.get_dimensions(shapes) > 0).any():
            return True
    return False


def add_model(workspace: Workspace, data: bytes) -> tuple[SavedRecord, bool]:
    """Keep a model file, of wells or of water. Also says whether the workspace lacked it."""
    refusals = []
    for kind, load in _LOADERS.items():
        try:
            model = load(data)
        except LeakcoreError as refusal:
            refusals.append(refusal)
            continue
        before = workspace.models(kind)
        saved = workspace.save_model(kind, model)
        return saved, saved not in before
    # Only damage has a cause, and it matters more than that the model is of the other kind.
    raise max(refusals, key=lambda refusal: refusal.__cause__ is not None)

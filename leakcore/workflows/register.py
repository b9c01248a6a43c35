"""Whole jobs on the register: adding files, undoing them, and taking out or ranking what it holds."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from leakcore import __version__
from leakcore.campaign.plan_records import reserved
from leakcore.campaign.retraining import compare_runs
from leakcore.errors import LeakcoreError
from leakcore.progress import Progress, portion, silent
from leakcore.store.inputs import Inputs
from leakcore.store.register import Register
from leakcore.store.register.origins import Imported, in_force
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading, ReadOptions, Upload
from leakcore.water import history as water_history
from leakcore.water.reading import read_samples
from leakcore.wells import history, importing, inventory
from leakcore.wells.differences import KEY, RETIRED, Mode
from leakcore.wells.model import WellModel
from leakcore.wells.reading import read_wells
from leakcore.wells.runs import score_and_save
from leakcore.wells.scoring import score
from leakcore.workflows.intake import read_corrected
from leakcore.workflows.lists import Filter

TABLES = ("wells", "tests", "samples", "water_results", "changes")
_PLACE = ["latitude", "longitude"]
File = str | Path | Upload


@dataclass(frozen=True)
class Added:
    """How a file was read, and what it changed in the register."""

    reading: Reading
    imported: Imported

    def summary(self) -> list[str]:
        """Both, as lines of text."""
        return [*self.reading.summary(), "", *self.imported.summary]


def add_wells(
    workspace: Workspace,
    source: File,
    options: ReadOptions | None = None,
    *,
    tests: File | None = None,
    mode: Mode = "update",
) -> Added:
    r"""Add a file of wells, with its tests, to the register. The corrections for its headers are remembered.

    Parameters
    ----------
    workspace : Workspace
    source, options, tests
        As for `read_wells`, with a path or an `Upload` for each file.
    mode : {"update", "replace", "join"}
        "update" adds wells and updates values. "replace" also retires the wells that the file lacks, and lets
        its blanks erase values. "join" gives its columns to the wells that are there, and adds none.

    Examples
    --------
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> _ = add_wells(workspace, Upload("may.csv", b"well_id,TD (m)\nA,900\nB,1200\n"))
    >>> june = Upload("june.csv", b"well_id,TD (m)\nA,950\n")
    >>> add_wells(workspace, june, mode="replace").imported.summary
    ('0 wells added, 1 retired, 1 changed.',)
    """
    inputs, reading = read_corrected(workspace, Inputs.from_files(source, options, tests=tests), read_wells)
    return Added(reading, add_read_wells(workspace, inputs, reading, mode))


def add_read_wells(workspace: Workspace, inputs: Inputs, reading: Reading, mode: Mode = "update") -> Imported:
    """`add_wells` for files that have been read."""
    imported = importing.add_wells(workspace.register(reading.synthetic), reading, inputs, mode)
    if imported.id is None:
        raise LeakcoreError(" ".join(imported.summary))
    return imported


def add_samples(
    workspace: Workspace, source: File, options: ReadOptions | None = None, *, stations: File | None = None
) -> Added:
    r"""Add a file of water samples to the register. It corrects the results of samples that are there.

    Parameters
    ----------
    workspace : Workspace
    source, options, stations
        As for `read_samples`, with a path or an `Upload` for each file.

    Examples
    --------
    >>> file = Upload("lab.csv", b"Site,Date,Methane (mg/L)\nW1,2024-05-01,<0.5\n")
    >>> add_samples(Workspace(getfixture("tmp_path")), file).imported.summary
    ('1 sample added, 0 already known; 0 results corrected.',)
    """
    given = Inputs.from_files(source, options, stations=stations)
    inputs, reading = read_corrected(workspace, given, read_samples)
    return Added(reading, add_read_samples(workspace, inputs, reading))


def add_read_samples(workspace: Workspace, inputs: Inputs, reading: Reading) -> Imported:
    """`add_samples` for files that have been read."""
    return water_history.add_samples(workspace.register(reading.synthetic), reading, inputs)


def undo_import(
    workspace: Workspace, import_id: int, *, synthetic: bool = False, undone: bool = True
) -> None:
    r"""Take back any import, with the tests that came with it. Later imports stay.

    Parameters
    ----------
    workspace : Workspace
    import_id : int
        Its number in `workspace.register().imports()`.
    synthetic : bool
        Whether it is in the synthetic register.
    undone : bool
        False restores an import that was undone.

    Examples
    --------
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> undo_import(workspace, add_wells(workspace, Upload("a.csv", b"well_id,TD (m)\nA,900\n")).imported.id)
    >>> len(inventory.inventory(workspace.register()))
    0
    """
    workspace.register(synthetic).undo_import(import_id, undone)


def main_register(workspace: Workspace, synthetic: bool = False) -> Register:
    """The real register; or the synthetic one, if it is asked for or only it holds anything."""
    in_use = registers_in_use(workspace)
    return workspace.register(synthetic or (bool(in_use) and all(each.synthetic for each in in_use)))


def registers_in_use(workspace: Workspace) -> list[Register]:
    """Those that have had wells, tests or samples. A real one stays in use when its imports are undone."""
    return [
        register
        for register in workspace.registers()
        if (
            register.imports()["kind"].isin([inventory.KIND, water_history.KIND]).any()
            or len(history.tests(register))
        )
    ]


@dataclass(frozen=True)
class Holdings:
    """How much a register holds."""

    wells: int
    retired: int
    tests: int
    samples: int


def holdings(register: Register) -> Holdings:
    retired = inventory.inventory(register, [], retired=True)[RETIRED]
    return Holdings(
        int((~retired).sum()),
        int(retired.sum()),
        len(history.tests(register)),
        len(water_history.samples(register)),
    )


def exported(register: Register, name: str, keep: Filter | None = None) -> pd.DataFrame:
    r"""One of the register's tables, as `leakcore export` writes it.

    Parameters
    ----------
    register : Register
    name : {"wells", "tests", "samples", "water_results", "changes"}
        Wells come with their state and label, and tests with their wells' places. Water results are long.
    keep : Filter, optional
        Tests and changes can also be filtered by the columns of their wells.

    Examples
    --------
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> _ = add_wells(workspace, Upload("a.csv", b"well_id,Result\nA,serious\nB,\n"))
    >>> exported(workspace.register(), "tests")[["well_id", "result"]].to_numpy().tolist()
    [['A', 'serious']]
    """
    if name == "wells":
        table = inventory.with_states(register, reserved(register))
    elif name == "tests":
        table = _beside(
            history.tests(register), inventory.inventory(register, _PLACE, retired=True)[[KEY, *_PLACE]]
        )
    elif name == "samples":
        table = water_history.samples(register)
    elif name == "water_results":
        table = water_history.results(register)
    elif name == "changes":
        table = inventory.changes(register)
    else:
        raise LeakcoreError(f'The register has no table "{name}". Choose {", ".join(TABLES)}.')
    if keep and keep.conditions:
        of_wells = name in ("tests", "changes")
        table = table[
            keep.mask(_beside(table, inventory.inventory(register, retired=True)) if of_wells else table)
        ]
    return marked(table.reset_index(drop=True), register)


def marked(table: pd.DataFrame, register: Register) -> pd.DataFrame:
    """A table from the synthetic register says so in every row."""
    return table.assign(synthetic=True) if register.synthetic else table


def _beside(table: pd.DataFrame, wells: pd.DataFrame) -> pd.DataFrame:
    return table.join(wells.set_index(KEY).drop(columns=table.columns, errors="ignore"), on=KEY)


def about_export(register: Register, name: str, keep: Filter | None = None) -> dict[str, str]:
    """What an export of the register says of where it came from."""
    facts = {"Data": "SYNTHETIC: nothing here describes a real place."} if register.synthetic else {}
    facts["Table"] = f"The register's {name.replace('_', ' ')}"
    if name == "changes" and (imports := in_force(register, inventory.KIND)):
        facts["Table"] = f"What import {imports[-1].id}, {imports[-1].name}, changed"
    return facts | {"Shown": str(keep or "") or "all rows", "Made with": f"leakcore {__version__}"}


def rank_register(
    workspace: Workspace,
    model: WellModel | None = None,
    *,
    synthetic: bool = False,
    progress: Progress = silent,
) -> SavedRecord:
    r"""Rank every current well of the register, whichever files it came from, and keep the run.

    Parameters
    ----------
    workspace : Workspace
    model : WellModel, optional
        Default: the starter model.
    synthetic : bool
        Whether to rank the synthetic register.
    progress : callable, optional

    Examples
    --------
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> _ = add_wells(workspace, Upload("a.csv", b"well_id,TD (m),Spud date\nA,2000,1980-05-20\n"))
    >>> rank_register(workspace).results()["well_id"].tolist()
    ['A']
    """
    _check_model(model, synthetic)
    progress(0, "Gathering the wells")
    reading = inventory.as_reading(workspace.register(synthetic))
    return score_and_save(workspace, Inputs.of(reading), model, reading=reading, progress=progress)


def top_moves(
    register: Register,
    import_id: int,
    model: WellModel | None = None,
    top: int = 50,
    progress: Progress = silent,
) -> pd.DataFrame:
    r"""Which untested wells entered or left the top of the list because of an import of wells.

    Parameters
    ----------
    register : Register
    import_id : int
    model : WellModel, optional
        It ranks the wells as they were just before the import, and just after. Default: the starter model.
    top : int
        How many wells make the top.
    progress : callable, optional

    Returns
    -------
    DataFrame
        As `leakcore.campaign.compare_runs` gives it.

    Examples
    --------
    >>> workspace, header = Workspace(getfixture("tmp_path")), b"well_id,TD (m),Spud date\n"
    >>> _ = add_wells(workspace, Upload("may.csv", header + b"A,2000,1980-05-20\n"))
    >>> june = add_wells(workspace, Upload("june.csv", header + b"B,2000,1980-05-20\n"), mode="replace")
    >>> top_moves(workspace.register(), june.imported.id)[["well_id", "change"]].to_numpy().tolist()
    [['B', 'entered'], ['A', 'left']]
    """
    _check_model(model, register.synthetic)
    before, after = inventory.around(register, import_id)
    if not before:
        raise LeakcoreError(
            "This was the first import of wells, so there is no earlier list to compare with."
        )

    def ranking(applied: list[inventory.Step], start: float) -> pd.DataFrame:
        reading = inventory.as_reading(register, applied)
        return score(reading, model, progress=portion(progress, start, start + 0.5))

    return compare_runs(ranking(before, 0), ranking(after, 0.5), top, tested=history.labels(register).index)


def _check_model(model: WellModel | None, synthetic: bool) -> None:
    if model and model.card.synthetic and not synthetic:
        raise LeakcoreError(f"{model.card.title} learnt from synthetic wells, and this register is real.")

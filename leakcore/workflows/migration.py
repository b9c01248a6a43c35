"""From a workspace of format 1, which leakcore 0.1.0 wrote, to format 2, which has the register.

Nothing that 0.1.0 stored is changed or removed, and each step can be repeated, so a kill loses nothing.
"""

import re
from dataclasses import replace
from functools import partial

from leakcore.campaign.plan_migration import migrate_plans
from leakcore.campaign.records import migrate_results
from leakcore.errors import LeakcoreError
from leakcore.store.checksums import add_checksum
from leakcore.store.clean_tables import in_seconds, reading_of
from leakcore.store.register import Register
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading
from leakcore.water.analytes import ANALYTES
from leakcore.water.history import add_samples
from leakcore.water.reading import read_samples
from leakcore.wells.importing import add_wells
from leakcore.wells.model import KIND as WELLS
from leakcore.wells.reading import read_wells
from leakcore.wells.runs import saved_reading

_DONE = "files of 0.1.0 taken in"
_RETRAINING_FILE = re.compile(r"(.* \+ )?[\d,]+ field results?\.csv")
"""0.1.0 made such a file from a history and field results, which may have been corrected since."""
_SAMPLE = ["sample_id", "site_id", "sample_date", "latitude", "longitude", "label", "CH4_note"]


def migrate(workspace: Workspace) -> None:
    """Bring runs' and models' wells, tests and samples into the register; then field results and plans."""
    kept = sorted([*workspace.models(), *workspace.runs()], key=lambda saved: saved.created)
    for saved in kept:
        for path in saved.contents():
            add_checksum(path)
    files = [saved for saved in kept if saved.has_inputs and not _RETRAINING_FILE.fullmatch(saved.input_name)]
    real, synthetic = workspace.register(), workspace.register(synthetic=True)
    with real.transaction(), synthetic.transaction():
        waiting = [register for register in (real, synthetic) if not register.setting(_DONE)]
        for saved in files if waiting else ():
            _take_in(workspace, saved, waiting)
        migrate_results(workspace)
        migrate_plans(workspace)
        for register in waiting:
            register.set_setting(_DONE, True)


def _take_in(workspace: Workspace, saved: SavedRecord, waiting: list[Register]) -> None:
    try:
        inputs = replace(saved.inputs(), saved=False)
        try:
            reading = inputs.read(read_wells if saved.kind == WELLS else read_samples)
        except LeakcoreError:
            if not saved.rows and saved.kind != WELLS:
                raise
            # A model kept no clean table, so its wells come without the columns that are in doubt.
            reading = _as_read_then(saved) if saved.rows else inputs.read(partial(read_wells, needs=()))
    except LeakcoreError as error:
        workspace.register(saved.synthetic).log("could not take in a file", f"{saved.input_name}: {error}")
        return
    if (register := workspace.register(reading.synthetic)) in waiting:
        (add_wells if saved.kind == WELLS else add_samples)(register, reading, inputs)


def _as_read_then(run: SavedRecord) -> Reading:
    """A run's file as 0.1.0 read it, for one about which today's reader would ask a question."""
    if run.kind == WELLS:
        return saved_reading(run)
    columns = [*_SAMPLE, *(name + end for name in ANALYTES for end in ("", "_censored"))]
    table = in_seconds(run.results().sort_index().filter(columns))
    return reading_of(table, run.input_name, run.input_sha256, run.synthetic)

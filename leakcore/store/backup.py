"""A whole workspace as one zip. Unzipped into an empty folder, it is that workspace again."""

import tempfile
import zipfile
from pathlib import Path

from leakcore.errors import LeakcoreError
from leakcore.progress import Progress, silent
from leakcore.store.register import DATABASE
from leakcore.store.register.seal import SEAL_SUFFIX, seal_of
from leakcore.store.register.tables import checked
from leakcore.store.workspace import DOCUMENTS, MARKER, Workspace
from leakcore.tables.writing import check_writable, replacing


def back_up(workspace: Workspace, path: str | Path, progress: Progress = silent) -> int:
    """Write a backup, while others go on working, and return how many files it holds.

    Parameters
    ----------
    workspace : Workspace
    path : str or Path
        A name that ends in `.zip`.
    progress : callable, optional

    Raises
    ------
    LeakcoreError
        If anything is damaged, so that a bad backup never takes the place of a good one.

    Examples
    --------
    >>> folder = getfixture("tmp_path")
    >>> back_up(Workspace(folder / "ours"), folder / "backup.zip")
    1
    """
    path = Path(path)
    if path.suffix.lower() != ".zip":
        raise LeakcoreError(f"A backup is a zip. End the name with .zip, not {path.name}.")
    check_writable(path)
    # The databases are copied first: whatever they refer to is on disk by then, and never changes.
    registers = workspace.registers()
    databases = {register.folder / DATABASE: register.copy() for register in registers}
    if faults := workspace.unreadable():
        raise LeakcoreError(faults[0])
    files = [workspace.root / MARKER, *_visible(workspace.root / DOCUMENTS)]
    for register in registers:
        register.check_tables()
        files += map(checked, _visible(register.tables.folder))
    for saved in (*workspace.models(), *workspace.runs()):
        saved.check()
        files += _visible(saved.folder)
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w", strict_timestamps=False) as archive:
        for file, data in databases.items():
            name = file.relative_to(workspace.root)
            archive.writestr(name.as_posix(), data, zipfile.ZIP_DEFLATED, 1)
            archive.writestr(name.with_suffix(SEAL_SUFFIX).as_posix(), seal_of(data))
        for done, file in enumerate(files):
            progress(done / len(files), "Backing up")
            packing = zipfile.ZIP_STORED if file.suffix == ".parquet" else zipfile.ZIP_DEFLATED
            archive.write(file, file.relative_to(workspace.root), packing, 1)
        return len(archive.namelist())


def backup_bytes(workspace: Workspace, progress: Progress = silent) -> bytes:
    """The zip that `back_up` would write, for a download."""
    with tempfile.TemporaryDirectory() as folder:
        back_up(workspace, path := Path(folder, "backup.zip"), progress)
        return path.read_bytes()


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))

"""A released leakcore, taken out of this repository's history, to time today's against."""

import io
import subprocess
import tarfile
from pathlib import Path

RELEASE_0_1_0 = "15cd254"


def unpack(commit: str, folder: Path) -> Path:
    """Write that commit's tree into `folder`. With it on PYTHONPATH, `python -m leakcore` is that release."""
    archive = subprocess.run(
        ["git", "archive", commit], cwd=Path(__file__).parents[1], check=True, capture_output=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tree:
        tree.extractall(folder, filter="data")
    return folder

import gzip
import subprocess
import sys

import pytest

from leakcore.tables.sources.grid import MAX_BYTES, MAX_COLUMNS, MAX_ROWS

READ = """
import sys
from leakcore.errors import LeakcoreError
from leakcore.wells.reading import read_wells
for path in sys.argv[1:]:
    try:
        read_wells(path)
    except LeakcoreError as error:
        print(error)
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")
def test_files_past_the_real_limits_are_refused_in_little_memory(tmp_path):
    with (tmp_path / "bytes").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    (tmp_path / "rows").write_bytes(gzip.compress(b"UWI,TD\n") + gzip.compress(b"A,1\n" * MAX_ROWS) * 50)
    (tmp_path / "columns").write_text(",".join(["UWI"] * (MAX_COLUMNS + 1)) + "\nA\n")
    (tmp_path / "cells").write_text(",".join(["UWI"] * MAX_COLUMNS) + "\nA" * 1_000_000)
    (tmp_path / "line").write_bytes(gzip.compress(b"A" * 100_000_000, 1))
    names = ["bytes", "rows", "columns", "cells", "line"]
    *messages, kibibytes = subprocess.check_output(
        [sys.executable, "-c", READ, *names], cwd=tmp_path, text=True
    ).splitlines()
    causes = ["4 GB", "10,000,000 rows", "5,000 columns", "400,000,000 cells", "1,048,576 characters"]
    assert [cause in message for cause, message in zip(causes, messages, strict=True)] == [True] * 5
    assert int(kibibytes) < 400_000

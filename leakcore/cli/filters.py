"""The options that keep some of a table's rows."""

from pathlib import Path
from typing import Annotated

import typer

Where = Annotated[
    list[str] | None,
    typer.Option(
        "--where", metavar="CONDITION", help='Keep rows by any column, as "COUNTY=Erie". Also !=, < and >.'
    ),
]
WithinFile = Annotated[
    Path | None, typer.Option("--within", metavar="FILE", help="Keep rows inside this layer's polygons.")
]

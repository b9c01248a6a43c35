"""Stored JSON: versioned documents, and dataclasses to and from them. Nothing is pickled.

A stored name never changes. To rename a field, keep its old name in the file with `stored_as`; to add one,
give it a default.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import cattrs
import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError

FORMAT_VERSION = 2


def to_json(content: Mapping[str, Any]) -> bytes:
    """The bytes of a document."""
    return json.dumps({"format": FORMAT_VERSION, "content": content}, indent=1).encode()


def read_json(path: Path) -> dict[str, Any]:
    """The content of a document."""
    with opening(path):
        document = json.loads(path.read_bytes())
        if document["format"] > FORMAT_VERSION:
            raise LeakcoreError(
                f"{path} was written by a newer leakcore (workspace format {document['format']}; "
                f"this version reads up to {FORMAT_VERSION}). Upgrade leakcore to open it."
            )
        return dict(document["content"])


@contextmanager
def opening(path: Path) -> Iterator[None]:
    """Turn a failure to read a stored file into a message that names it."""
    try:
        yield
    except LeakcoreError:
        raise
    except FileNotFoundError:
        raise LeakcoreError(f"{path} is gone. It may have been deleted in another tab.") from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise LeakcoreError(f"{path} is damaged. Restore it from a copy, or delete it.") from error


def to_plain(value: Any) -> Any:
    """Nested dataclasses, collections and tables as what `json` can write, under their stored names."""
    return _CONVERTER.unstructure(value)


def from_plain(kind: Any, plain: Any) -> Any:
    """Rebuild a value of type `kind`. Raises `LookupError`, `TypeError` or `ValueError` if it is not one."""
    try:
        return _CONVERTER.structure(plain, kind)
    except cattrs.ForbiddenExtraKeysError as error:
        raise ValueError(str(error)) from error


def stored_as(name: str) -> Any:
    """The name that a field has in files: `new_name: Annotated[float, stored_as("old_name")]`."""
    return cattrs.override(rename=name)


def columns_stored_as(**names: str) -> Any:
    """The same for the columns of a table: `Annotated[pd.DataFrame, columns_stored_as(new="old")]`."""
    current = {stored: name for name, stored in names.items()}
    return cattrs.override(
        unstruct_hook=lambda table: None if table is None else to_plain(table.rename(columns=names)),
        struct_hook=lambda plain, _: None if plain is None else _table(plain).rename(columns=current),
    )


def _table(plain: Mapping[str, Any]) -> pd.DataFrame:
    return pd.DataFrame(plain["columns"], index=plain["index"])


def _converter() -> cattrs.Converter:
    """Unknown names are refused, or a field renamed without `stored_as` would quietly take its default."""
    converter = cattrs.Converter(detailed_validation=False, forbid_extra_keys=True)
    for kind in (int, float, np.generic):
        converter.register_unstructure_hook(kind, lambda x: x.item() if isinstance(x, np.generic) else x)
    converter.register_unstructure_hook(
        pd.DataFrame, lambda table: {"index": table.index.tolist(), "columns": table.to_dict("list")}
    )
    converter.register_structure_hook(pd.DataFrame, lambda plain, _: _table(plain))
    converter.register_unstructure_hook(datetime, datetime.isoformat)
    converter.register_structure_hook(datetime, lambda text, _: datetime.fromisoformat(text))
    return converter


_CONVERTER = _converter()

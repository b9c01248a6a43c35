"""Stored JSON: versioned documents, and dataclasses to and from them. Nothing is pickled."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError

FORMAT_VERSION = 1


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
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise LeakcoreError(f"{path} is damaged. Restore it from a copy, or delete it.") from error


def to_plain(value: Any) -> Any:
    """Nested dataclasses, tuples and tables as what `json` can write."""
    if is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, pd.DataFrame):
        return {"index": value.index.tolist(), "columns": value.to_dict("list")}
    if isinstance(value, tuple):
        return [to_plain(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def from_plain(kind: Any, plain: Any) -> Any:
    """Rebuild a value of type `kind`. Raises `LookupError`, `TypeError` or `ValueError` if it is not one."""
    if isinstance(kind, UnionType):
        (present,) = set(get_args(kind)) - {NoneType}
        return None if plain is None else from_plain(present, plain)
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: from_plain(part, plain[name]) for name, part in get_type_hints(kind).items()})
    if kind is pd.DataFrame:
        return pd.DataFrame(plain["columns"], index=plain["index"])
    if get_origin(kind) is tuple:
        return tuple(from_plain(get_args(kind)[0], item) for item in plain)
    return kind(plain)

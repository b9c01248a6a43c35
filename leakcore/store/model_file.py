"""A model on disk: a zip of one JSON document and plain arrays. Nothing in it can run code."""

import io
import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from leakcore import __version__
from leakcore.errors import LeakcoreError

Model = TypeVar("Model")
Arrays = Mapping[str, np.ndarray]

Migration = Callable[[dict[str, Any]], dict[str, Any]]

FORMAT_VERSION = 2
MAX_UNPACKED_BYTES = 1 << 30
_DOCUMENT = "model.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, AttributeError)


def pack_model(kind: str, description: Mapping[str, Any], arrays: Arrays) -> bytes:
    """The bytes of a model file. The same model always gives the same bytes."""
    document = {"format": FORMAT_VERSION, "kind": kind, "written_by": __version__, "model": description}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_DOCUMENT), json.dumps(document, indent=1), zipfile.ZIP_DEFLATED)
        for name, array in arrays.items():
            member = io.BytesIO()
            np.save(member, array, allow_pickle=False)
            archive.writestr(zipfile.ZipInfo(f"{name}.npy"), member.getvalue(), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unpack_model(
    source: str | Path | bytes,
    kind: str,
    build: Callable[[dict[str, Any], Arrays], Model],
    migrations: Mapping[int, Migration] | None = None,
) -> Model:
    """Open a model file of `kind` and hand its parts to `build`, which raises if they do not fit together.

    Each of the `migrations` brings a description from its format to the next.
    """
    name = "The model file" if isinstance(source, bytes) else Path(source).name
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise LeakcoreError(f"{name} unpacks to more than 1 GiB, which no leakcore model does.")
            document = json.loads(archive.read(_DOCUMENT))
            if document["format"] > FORMAT_VERSION:
                raise LeakcoreError(
                    f"{name} was written by a newer leakcore (model format {document['format']}; "
                    f"this version reads up to {FORMAT_VERSION}). Upgrade leakcore to open it."
                )
            if document["kind"] != kind:
                raise LeakcoreError(f"{name} is a {document['kind']} model; a {kind} model is needed here.")
            arrays = {
                member.removesuffix(".npy"): np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
                for member in archive.namelist()
                if member.endswith(".npy")
            }
        description = document["model"]
        for version, migrate in sorted((migrations or {}).items()):
            if document["format"] <= version:
                description = migrate(description)
        return build(description, arrays)
    except LeakcoreError:
        raise
    except FileNotFoundError:
        raise LeakcoreError(f"There is no model file at {source!s}.") from None
    except (*_DAMAGE, MemoryError, RuntimeError, OSError) as error:
        raise LeakcoreError(
            f"{name} is damaged or is not a leakcore model. Restore a copy, or train the model again."
        ) from error

"""Where an import came from, which tells a new file from one that the register already has."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import sqlalchemy as sa

from leakcore.store.checksums import checksum_of
from leakcore.store.clean_tables import stored_plan
from leakcore.store.inputs import Inputs
from leakcore.store.register import Register, schema
from leakcore.store.serialization import from_plain, to_plain
from leakcore.tables.reading import Reading, ReadOptions, ReadPlan


@dataclass(frozen=True)
class Imported:
    """What became of a file: its import's number, if it has one, and the outcome in sentences."""

    id: int | None
    new: bool
    summary: tuple[str, ...]

    @classmethod
    def already(cls, earlier: sa.Row) -> "Imported":
        words = f"The register already has this file, as import {earlier.id}. Nothing changed."
        return cls(earlier.id, False, (words,))


def in_force(register: Register, *kinds: str) -> list[sa.Row]:
    """The imports of these kinds that have not been undone, oldest first."""
    imports = schema.imports
    chosen = sa.select(imports).where(imports.c.kind.in_(kinds), ~imports.c.undone).order_by(imports.c.id)
    return register.rows(chosen)


@dataclass(frozen=True)
class Origin:
    """A file, the checksums of its second files, and how they were read, if that is known."""

    reading: Reading
    seconds: dict[str, str]
    options: ReadOptions | None

    @classmethod
    def of(cls, reading: Reading, inputs: Inputs | None) -> "Origin":
        if inputs is None:
            return cls(reading, {}, None)
        return cls(
            reading, {role: checksum_of(file.data) for role, file in inputs.extras.items()}, inputs.options
        )

    def details(self) -> dict[str, Any]:
        """The read plan, as it is kept with the import."""
        return {
            "seconds": self.seconds,
            "options": to_plain(self.options),
            "plan": asdict(self.reading.plan),
        }

    def earlier(self, register: Register, *kinds: str) -> list[sa.Row]:
        """The imports in force of the same files and sheet, however they were read."""
        return [
            each
            for each in in_force(register, *kinds)
            if each.sha256 == self.reading.sha256
            and (each.details or {}).get("seconds") == self.seconds
            and each.details["plan"]["sheet"] == self.reading.plan.sheet
        ]

    def read_as(self, earlier: sa.Row) -> bool:
        """Whether an earlier import had the same plan, or the same corrections under an older reader."""
        options, plan = earlier.details["options"], stored_plan(earlier.details["plan"])
        same_options = options is not None and from_plain(ReadOptions, options) == self.options
        return same_options or (bool(plan.columns) and _effect(plan) == _effect(self.reading.plan))


def _effect(plan: ReadPlan) -> ReadPlan:
    """A plan, whoever said each part of it."""
    return replace(plan, found=(), defaults={})


def supersede(register: Register, earlier: list[sa.Row]) -> list[str]:
    """Undo imports of a file that has now been read with other corrections, and say so."""
    for each in earlier:
        register.undo_import(each.id)
    return [
        f"This reading takes the place of import {each.id}, which was of the same file." for each in earlier
    ]

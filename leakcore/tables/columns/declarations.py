"""Fields, and the clues to columns with unknown headers, as a TOML file declares them.

`[fields.NAME]` holds the arguments of a `Field`. Among its headers, "spud|drill + date|" stands for every
choice of one word from each part. `[[clues]]` names a `field`, with patterns for the `header` and for most of
the `values`, and may count only `beside` another field. `$name` stands for an entry of `[shorthand]`.
"""

import tomllib
from collections.abc import Collection
from pathlib import Path
from string import Template
from typing import Any

from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.fields import Field, spellings
from leakcore.tables.columns.matching import Clue, holds_dates, propose, share


def load_with_shorthand(path: Path) -> dict[str, Any]:
    text = path.read_text("utf-8")
    return tomllib.loads(Template(text).safe_substitute(tomllib.loads(text)["shorthand"]))


class Declarations:
    def __init__(self, path: Path) -> None:
        declared = load_with_shorthand(path)
        self.fields = {name: _field(name, **entry) for name, entry in declared["fields"].items()}
        self._clues = [(entry.pop("beside", ""), self._clue(**entry)) for entry in declared["clues"]]

    def _clue(self, field: str, values: str = ".*", **rest: Any) -> Clue:
        test = holds_dates if values == "dates" else lambda texts: share(texts, f"(?i){values}") > 0.8
        return Clue(self.fields[field], values=test, **rest)

    def clues(self, cells: Cells, fields: Collection[str], *implied: str) -> list[Clue]:
        """The clues to these fields that count, given those matched so far and any `implied`."""
        present = {"", *implied, *(match.field for match in cells.matches)}
        return [clue for beside, clue in self._clues if beside in present and clue.field.name in fields]

    def propose(self, cells: Cells, *fields: str) -> None:
        propose(cells, self.clues(cells, fields), cells.matches)


def _field(name: str, label: str, kind: Any = "text", **entry: Any) -> Field:
    tiers: list[Any] = []
    for tier in entry.pop("fallbacks", ()):
        tiers += _spelled([tier]) if isinstance(tier, str) else [_spelled(tier)]
    aliases = _spelled(entry.pop("aliases", []))
    rest: Any = {key: tuple(value) if isinstance(value, list) else value for key, value in entry.items()}
    return Field(name, label, kind=kind, aliases=aliases, fallbacks=tuple(tiers), **rest)


def _spelled(patterns: list[str]) -> tuple[str, ...]:
    return tuple(header for pattern in patterns for header in spellings(*pattern.split(" + ")))

"""Known layouts, such as an agency's export, each described by a TOML file."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Profile:
    """Fits a file with all the headers in `recognise`, or gives `headers` to one whose `first_row` fits."""

    name: str
    title: str
    source: str = ""
    recognise: Sequence[str] = ()
    headers: Sequence[str] = ()
    first_row: Sequence[str] = ()
    settings: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    words: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    extra: Mapping[str, Any] = field(default_factory=dict)

    def starts_with(self, row: Sequence[str]) -> bool:
        """Whether `row` is the first of a file in this layout that has no header."""
        return 0 < len(self.headers) <= len(row) and all(map(re.fullmatch, self.first_row, row))


@cache
def load_profiles(folder: Path) -> tuple[Profile, ...]:
    """The profiles in a folder, the most particular first."""
    profiles = [Profile(p.stem, **tomllib.loads(p.read_text("utf-8"))) for p in sorted(folder.glob("*.toml"))]
    return tuple(sorted(profiles, key=lambda profile: -len(profile.recognise)))

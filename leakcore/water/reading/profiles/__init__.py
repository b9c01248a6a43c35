"""What is kept as data: the published layouts, a TOML file each, and the words of laboratories."""

import re
from collections.abc import Sequence
from pathlib import Path

from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.declarations import load_with_shorthand
from leakcore.tables.columns.fields import key
from leakcore.tables.profiles import load_profiles
from leakcore.tables.text import keyword

PROFILES = load_profiles(Path(__file__).parent)
WORDS = load_with_shorthand(Path(__file__).parents[1] / "words.toml")
PATTERNS = {name: re.compile("|".join(choices)) for name, choices in WORDS["patterns"].items()}

PARAMETERS = {
    code: name
    for profile in PROFILES
    for name, codes in profile.extra.get("parameters", {}).items()
    for code in codes.split()
}
"""The name of each common USGS parameter code."""

_DEFINITION = re.compile(r"^#\s*P?(\d{5})\s+-\s+(.+)", re.I)


def published_headers(field: str) -> tuple[str, ...]:
    """What the layouts call a field. An export of only some of their columns is read by these."""
    return tuple(header for profile in PROFILES for header, to in profile.columns.items() if to == field)


def published_words(*headers: str) -> dict[str, str]:
    """What the layouts' codes mean under these headers."""
    wanted = set(map(key, headers))
    lists = (words for profile in PROFILES for under, words in profile.words.items() if key(under) in wanted)
    return {keyword(word): meaning for words in lists for word, meaning in words.items()}


def words_under(cells: Cells, header: str | None) -> dict[str, str]:
    """What a column's codes mean: as the user says, or else as published."""
    return published_words(header) | cells.words(header) if header else {}


def lists_codes(values: list[str]) -> bool:
    """Whether a column holds USGS parameter codes, which unlike other numbers mostly begin with a zero."""
    return any(text in PARAMETERS and text[0] == "0" for text in values) and {len(v) for v in values} == {5}


def parameter_names(preamble: Sequence[str]) -> dict[str, str]:
    """`PARAMETERS`, and any other code that the comment lines of an RDB file define."""
    defined = (_DEFINITION.match(line.strip('"')) for line in preamble)
    return {found[1]: found[2] for found in defined if found} | PARAMETERS

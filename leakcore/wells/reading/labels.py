"""What a visit came to, in the program's words or the user's own."""

import re

import numpy as np
import pandas as pd

from leakcore.tables.columns import keyword
from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import mapped
from leakcore.tables.reading import IGNORE, listed
from leakcore.tables.text import NO, YES, Text, is_missing, take_by_code
from leakcore.wells.reading.fields import LABEL, LABELS, NO_LEAK, NON_SERIOUS, SERIOUS

NOT_FOUND, NO_ACCESS, REPAIRED, NOT_TESTED = "could not locate", "no access", "repaired", "not tested"
OUTCOMES = (*LABELS, NOT_FOUND, NO_ACCESS, REPAIRED, NOT_TESTED)
"""What a visit can come to. Only the `LABELS` say whether the well leaks."""

LABEL_TYPE = pd.CategoricalDtype(pd.Index(LABELS, dtype="str"))
_WORDS = {
    SERIOUS: "serious leak",
    NON_SERIOUS: "not serious|considered non serious|non serious leak",
    NO_LEAK: "no leaks|no leakage|not leaking|no leak found|no leak detected|no flow|no vent flow",
    NOT_FOUND: "not located|unable to locate|could not find|cannot locate",
    NO_ACCESS: "access denied|inaccessible|could not access",
    REPAIRED: "leak repaired",
    NOT_TESTED: "untested|not visited|pending|inconclusive",
}
_MEANINGS = {key(word): outcome for outcome, words in _WORDS.items() for word in (outcome, *words.split("|"))}
_ANSWERS = dict.fromkeys(YES - {"-1", "x"}, SERIOUS) | dict.fromkeys(NO, NON_SERIOUS)
"""As a test result, -1 or a cross could as well mean no."""
_PURPOSE = re.compile(r"(?i)\b(dev(elopment)?|explorat\w+|wildcat|outpost|new pool|npw|nfw)\b")
_UNKNOWN = -2


def _codes(values: Text, words: dict[str, str] | None = None) -> np.ndarray:
    codes = []
    for text, missing in zip(values.to_pylist(), is_missing(values), strict=True):
        outcome = _MEANINGS.get(key((words or {}).get(keyword(text), text)))
        # "None" could as well mean that no leak was found as that no test was made.
        codes.append(
            OUTCOMES.index(outcome) if outcome else -1 if missing and key(text) != "none" else _UNKNOWN
        )
    return np.array(codes, np.int8)


def settle_label(cells: Cells, matches: dict[str, Match]) -> dict[str, Match]:
    """Pass over a "Class" or "Classification" that classes wells by their purpose, as regulators do."""
    match = matches.get(LABEL.name)
    if match is None or match.header in mapped(cells):
        return matches
    texts = cells.distinct(match.header)[0]
    if (_codes(texts) >= 0).any() or not any(map(_PURPOSE.search, texts.to_pylist())):
        return matches
    cells.notes.append(f'"{match.header}" holds kinds of well, so it is not taken as the test result.')
    return {name: other for name, other in matches.items() if other is not match}


def read_outcomes(cells: Cells, header: str, unused: np.ndarray | None = None) -> pd.Categorical:
    """A column's `OUTCOMES`, but for the `unused` rows. Under the header "Serious", yes and no will do."""
    texts, positions = cells.distinct(header)
    words = dict(_ANSWERS) if key(header) in ("serious", "isserious") else {}
    words |= {keyword(word): meaning for word, meaning in cells.options.values.items()}
    codes = take_by_code(_codes(texts, words), positions, -1)
    if unused is not None:
        codes[unused] = -1
    if (unknown := np.flatnonzero(codes == _UNKNOWN)).size:
        found = texts.take(pd.unique(positions[unknown])).to_pylist()
        raise cells.question(
            f'"{header}" in {cells.name} has labels that are not known: {listed(found, 5)}, first in row '
            f'{cells.rows[unknown[0]]}. Say what each means (--value "{found[0][:30]}=serious"): '
            f"{listed(OUTCOMES)}. Or is this column not the test result?",
            {"it is not the test result": {header: IGNORE}},
        )
    return pd.Categorical.from_codes(codes, pd.Index(OUTCOMES, dtype="str"))


def as_labels(outcomes: pd.Categorical) -> pd.Categorical:
    """The outcomes that are `LABELS`; the others are blank."""
    return outcomes.set_categories(LABEL_TYPE.categories)


def read_labels(cells: Cells, header: str) -> pd.Categorical:
    return as_labels(read_outcomes(cells, header))

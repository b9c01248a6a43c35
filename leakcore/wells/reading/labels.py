"""What a visit came to, in the program's words or the user's own."""

import numpy as np
import pandas as pd

from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import Clue
from leakcore.tables.text import NO, YES, is_missing, keyword, take_by_code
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


def result_clues(cells: Cells) -> list[Clue]:
    """A column is likely the result if it has a label, or a word that the user has said is one."""
    told = {keyword(word) for word, meaning in cells.options.values.items() if key(meaning) in _MEANINGS}

    def has_label(texts: list[str]) -> bool:
        found = sum(keyword(text) in told or _MEANINGS.get(key(text)) in LABELS for text in texts)
        return 3 * found >= len(texts)

    def has_failures(texts: list[str]) -> bool:
        return len(texts) < 9 and any(key(text) in ("fail", "failed") for text in texts)

    return [Clue(LABEL, values=has_label), Clue(LABEL, values=has_failures, changes=False)]


def read_outcomes(cells: Cells, header: str, unused: np.ndarray | None = None) -> pd.Categorical:
    """A column's `OUTCOMES`, but for the `unused` rows; all blank while any of its words is a question."""
    (texts, positions), words = cells.distinct(header), cells.words(header)
    if key(header) in ("serious", "isserious"):
        words = _ANSWERS | words
    if unused is not None:
        positions = np.where(unused, -1, positions)
    written = texts.to_pylist()
    meanings = [_MEANINGS.get(key(words.get(keyword(text), text))) for text in written]
    outcomes = pd.Categorical(meanings, pd.Index(OUTCOMES, dtype="str"))
    # "None" could as well mean that no leak was found as that no test was made.
    blank = is_missing(texts) & np.array([key(text) != "none" for text in written], bool)
    unknown = pd.unique(positions[take_by_code(outcomes.isna() & ~blank, positions, False)])
    if len(unknown):
        asked = list({keyword(written[at]): written[at] for at in unknown[::-1]}.values())[::-1]
        cells.ask_words(header, asked, OUTCOMES, LABEL.name, otherwise="it is not the test result")
        positions = np.full(len(cells), -1)
    return outcomes.take(positions, allow_fill=True)

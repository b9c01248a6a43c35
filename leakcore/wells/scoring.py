"""Scoring a file's wells in chunks: the summaries of their realizations, the ranking and its cautions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from pandas.api.types import union_categoricals

from leakcore.errors import LeakcoreError
from leakcore.impute.simulation import check_realizations
from leakcore.parallel import CORES, map_in_threads, slices
from leakcore.progress import Progress, portion, silent
from leakcore.tables.reading import Reading, counted
from leakcore.wells.calibration import OUTSIDE_MODEL, TEST_FIRST_ABOVE, TEST_NEXT_ABOVE, tiers_of
from leakcore.wells.domain import fewest_properties, take_notes, telling_features
from leakcore.wells.explanation import REASONS, Reasons, in_words, main_reasons
from leakcore.wells.features import DENSITY, Feature, column_problems, feature_table, in_sentence, lacks
from leakcore.wells.model import Card, WellModel, builtin_model
from leakcore.wells.splits import untested_rows

_CHUNK_WELLS, _CHUNK_DRAWS = 16_384, 2_000_000
_FRAME_ROWS = 250_000
_MANY_OUTSIDE = 0.05
_MOST_NAMED = 6
_CAUTIONS = "cautions"
"""The key in a scored table's `attrs` under which the cautions about its file travel, into Parquet too."""
_FIRST = ("location_source", "well_name", "licence", "licensee")

SUMMARIES = ("balanced_probability", "p25", "median", "p75", "share_above_0_6", "share_above_0_8")


class Unscorable(LeakcoreError):
    """No well of a file has enough of what the model uses. A priority can still rank them."""


@dataclass(frozen=True)
class Scores:
    """The scores of a reading's wells, in the file's order and in about 70 bytes a well."""

    reading: Reading
    model: WellModel
    summaries: np.ndarray
    calibrated: np.ndarray
    """The calibrated probability and its standard error. NaN where none can be given."""
    in_domain: np.ndarray
    missing: np.ndarray
    reasons: Reasons
    notes: pd.Categorical
    realizations: int
    seed: int
    file_cautions: tuple[str, ...]

    @property
    def balanced(self) -> np.ndarray:
        """Each well's balanced probability; NaN if it was not scored."""
        return _exact(self.summaries[:, 0])

    def count(self, above: float | None = None) -> int:
        """How many wells there are, or how many are `above` a balanced probability."""
        return len(self.in_domain) if above is None else int(np.count_nonzero(self.balanced > above))

    def summary(self) -> list[str]:
        """The model, its `cautions`, and the count in each tier, as lines of text."""
        tiers, card = tiers_of(self.balanced, self.in_domain), self.model.card
        table = pd.DataFrame({"tier": tiers})
        table.attrs[_CAUTIONS] = self.file_cautions
        return [
            f"Scored {self.count(-1):,} of {self.count():,} wells with {card.title}.",
            *cautions(table, card, self.reading.sha256),
            card.skill(),
            *(f"  {tier}: {count:,}" for tier, count in tiers.value_counts().items() if count),
        ]

    def ranking(self) -> np.ndarray:
        """Positions in the file, most urgent first. Ties go by ID, so that the file's order never matters."""
        keys = pa.table({"score": -self.summaries[:, 0], "id": self.reading.data["well_id"].astype("str")})
        return pc.sort_indices(keys, [("score", "ascending"), ("id", "ascending")]).to_numpy().astype(int)

    def frames(self, above: float | None = None, progress: Progress = silent) -> Iterator[pd.DataFrame]:
        """The ranked table in pieces, so that a continent can be written without being held."""
        order = self.ranking()[: self.count(above)]
        for piece in slices(len(order), _FRAME_ROWS) or [slice(0, 0)]:
            progress(piece.start / self.count(), "Writing")
            yield self.frame(order[piece], piece.start + 1, above)

    def frame(self, rows: np.ndarray, first_rank: int = 1, above: float | None = None) -> pd.DataFrame:
        """The table of consecutive `rows` of the ranking."""
        model, data, in_domain = self.model, self.reading.data, self.in_domain[rows]
        figures = dict(zip(SUMMARIES, _exact(self.summaries[rows]).T, strict=True))
        balanced = figures["balanced_probability"]
        calibrated, error = _exact(self.calibrated[rows]).T
        reasons = Reasons(*(part[rows] for part in vars(self.reasons).values()))

        def own(name: str) -> object:
            return data[name].array.take(rows)

        def constant(text: str) -> pd.Categorical:
            return pd.Categorical.from_codes(np.zeros(len(rows), np.int8), [text])

        columns = {
            "rank": pd.arrays.IntegerArray(np.arange(len(rows)) + first_rank, np.isnan(balanced)),
            "well_id": own("well_id"),
            "tier": tiers_of(balanced, in_domain),
            **{name: figures[name] for name in SUMMARIES[:4]},
            "calibrated_probability": calibrated,
            "in_domain": in_domain,
            "latitude": own("latitude"),
            "longitude": own("longitude"),
            "model": constant(model.card.title),
            **{name: own(name) for name in _FIRST if name in data},
            "reasons": in_words(model.preparation, reasons).array,
            "note": self.notes.take(rows),
            "missing_properties": self.missing[rows],
            **{name: figures[name] for name in SUMMARIES[4:]},
            "probability_of": constant(model.card.meaning),
            "synthetic": model.card.synthetic or self.reading.synthetic,
            "calibrated_se": error,
            **({} if above is None else {"cut_at": above}),
        }
        columns |= {name: own(name) for name in data if name not in columns}
        table = self.reading.beside(pd.DataFrame(columns, index=rows, copy=False))
        table.attrs[_CAUTIONS] = list(self.file_cautions)
        return table


def score(
    reading: Reading,
    model: WellModel | None = None,
    *,
    realizations: int = 100,
    seed: int = 0,
    strict: bool = True,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Rank every well of a file by its probability of a serious leak.

    Parameters
    ----------
    reading : Reading
        From `read_wells`.
    model : WellModel, optional
        By default the starter model, trained on 499 Alberta wells.
    realizations, seed : int
        Imputations of each well, 1 to 10,000, and their seed. Their spread covers missing data only.
    strict : bool
        If false, a file in which no well can be scored gives a table of unscored wells, not an error.
    progress : callable, optional
        Is given the share done, 0 to 1, and the step's name.

    Returns
    -------
    DataFrame
        Sorted by `balanced_probability` (0 to 1), which is no real chance: `calibrated_probability` is.
        The index is each well's position in `reading.data`.

    Raises
    ------
    Unscorable
        If no well has enough of what the model uses.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> reading = demo.synthetic_wells(50, tested=False).reading()
    >>> wells.score(reading)["balanced_probability"].is_monotonic_decreasing
    True
    """
    scoring = portion(progress, 0, 0.9)
    scores = score_wells(
        reading, model, realizations=realizations, seed=seed, strict=strict, progress=scoring
    )
    progress(0.9, "Ranking")
    return scores.frame(scores.ranking())


def score_wells(
    reading: Reading,
    model: WellModel | None = None,
    *,
    realizations: int = 100,
    seed: int = 0,
    strict: bool = True,
    progress: Progress = silent,
) -> Scores:
    """`score`, with the same parameters, as compact `Scores`.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> reading = demo.synthetic_wells(50, tested=False).reading()
    >>> wells.score_wells(reading).count()
    50
    """
    chosen = model or builtin_model()
    preparation, table = chosen.preparation, feature_table(reading, chosen.features)
    points, wells = preparation.points(realizations, seed), len(table)
    summaries = np.full((wells, len(SUMMARIES)), np.nan, np.float32)
    calibrated = np.full((wells, 2), np.nan, np.float32)
    records = sum(not feature.blank_of for feature in chosen.features)
    in_domain, missing = np.zeros(wells, bool), np.zeros(wells, np.int16)
    reasons = Reasons(*(np.zeros((wells, REASONS), kind) for kind in (np.uint8, np.float32, np.int8)))

    def work(rows: slice) -> pd.Categorical:
        chunk = table.iloc[rows]
        values = preparation.values(chunk)
        notes = take_notes(chosen.domain, preparation, chunk, values)
        in_domain[rows], missing[rows] = notes.in_domain, np.isnan(values[:, :records]).sum(axis=1)
        if not notes.scored.all():
            chunk, values = chunk[notes.scored], values[notes.scored]
        scored = rows.start + np.flatnonzero(notes.scored)
        votes = chosen.vote.cast(preparation.realize(values, chunk["abandoned"].to_numpy(), points))
        summaries[scored] = summarize(votes.probabilities)
        calibrated[scored] = chosen.calibration.with_errors(votes.probabilities)
        found = main_reasons(preparation, chunk, values, votes.contributions)
        for whole, part in zip(vars(reasons).values(), vars(found).values(), strict=True):
            whole[scored] = part
        return notes.text

    size = min(_CHUNK_WELLS, _CHUNK_DRAWS // realizations, max(500, -(-wells // CORES)))
    texts = map_in_threads(work, slices(wells, size), progress, "Scoring")
    if strict and np.isnan(summaries[:, 0]).all():
        raise Unscorable(_too_few_properties(reading, chosen))
    notes = union_categoricals(texts, sort_categories=True)
    changed = _changed_by_tests(reading, chosen, table)
    calibrated[~in_domain | bool(changed)] = np.nan
    about = (*changed, *_what_it_lacks(reading, chosen), *column_problems(reading, chosen.features))
    return Scores(
        reading, chosen, summaries, calibrated, in_domain, missing, reasons, notes, realizations, seed, about
    )


def _lacking(reading: Reading, model: WellModel) -> list[Feature]:
    counted_density = model.preparation.leaks is not None
    given = (
        each for each in model.features if not (each.blank_of or (each.name == DENSITY and counted_density))
    )
    return [feature for feature in given if lacks(reading, feature)]


def _what_it_lacks(reading: Reading, model: WellModel) -> list[str]:
    """The columns that the file lacks, those that the model leans on most first."""
    weights = dict(zip(model.features, model.vote.reliance(), strict=True))
    names = [in_sentence(each) for each in sorted(_lacking(reading, model), key=lambda each: -weights[each])]
    if not names:
        return []
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return [
        f"The file lacks what the model uses, weightiest first: {', '.join(names[:_MOST_NAMED])}{more}. Each "
        "well's is estimated from its other properties, so the ranking is less sharp than its AUC says."
    ]


def _changed_by_tests(reading: Reading, model: WellModel, table: pd.DataFrame) -> list[str]:
    """A caution for each requested feature that, by the file's untested wells, the test changed."""
    if not model.baselines:
        return []
    scores = model.preparation.copula.scores(model.preparation.values(table.take(untested_rows(reading))))
    return [
        f'No calibrated probabilities are given, because the test seems to have changed "{name}": in it, '
        "these wells resemble only the tested wells without a finding. Train again without it, or vouch for "
        "it if these wells really differ so."
        for name in dict.fromkeys(each.name for each in model.baselines if each.differs(scores))
    ]


def cautions(scored: pd.DataFrame, card: Card, input_sha256: str) -> list[str]:
    """The card's cautions, then those for this `scored` table, whose input file had `input_sha256`."""
    lines = [*card.cautions(), *scored.attrs.get(_CAUTIONS, ())]
    if card.input_sha256 == input_sha256:
        lines.append(
            "The tested wells here trained the model, so their own scores flatter it. Judge it by the hit "
            "rates of its tiers."
        )
        lines.extend(card.unused)
    outside = int((scored["tier"] == OUTSIDE_MODEL).sum())
    if outside > _MANY_OUTSIDE * len(scored):
        lines.append(
            f"Outside the model, so ranked but not vouched for: {counted(outside, 'well')}. Rank them by a "
            "priority, or train on tests of wells like them."
        )
    return lines


def check_request(realizations: int, above: float | None) -> None:
    """Refuse, before a long read, realizations past the limit or a threshold that is not a probability."""
    check_realizations(realizations)
    if above is not None and not 0 <= above <= 1:
        raise LeakcoreError(f"The threshold is a probability from 0 to 1, such as 0.6, not {above:g}.")


def _exact(figures: np.ndarray) -> np.ndarray:
    """The six-decimal figures that single precision stands for."""
    return figures.astype(float).round(6)


def _too_few_properties(reading: Reading, model: WellModel) -> str:
    telling = telling_features(model.preparation)
    name, lacking = (
        reading.name,
        [feature.label for feature in _lacking(reading, model) if feature in telling],
    )
    hint = f" The file lacks: {'; '.join(lacking)}. Add such columns, or say which they are."
    return (
        f"{name} has too few well properties to score: no well has {fewest_properties(model.preparation)} "
        f"or more of those that the model uses.{hint if lacking else ''}"
    )


def summarize(probabilities: np.ndarray) -> np.ndarray:
    """The `SUMMARIES` of each row, to six decimals.

    >>> summarize(np.array([[0.1, 0.7, 0.5, 0.3, 0.9]], np.float32)).astype(float).round(3).tolist()
    [[0.5, 0.3, 0.5, 0.7, 0.4, 0.2]]
    """
    return _summarize(np.sort(probabilities, axis=1), TEST_NEXT_ABOVE, TEST_FIRST_ABOVE)


@njit(nogil=True, cache=True)
def _summarize(ordered: np.ndarray, lower: float, upper: float) -> np.ndarray:
    wells, count = ordered.shape
    out = np.empty((wells, 6), np.float32)
    for well in range(wells):
        row, total = ordered[well], 0.0
        for value in row:
            total += value
        out[well, 0] = round(total / count, 6)
        for quarter in range(1, 4):
            place = (count - 1) * quarter / 4
            below, above = row[int(place)], row[min(int(place) + 1, count - 1)]
            out[well, quarter] = round(below + (place - int(place)) * (above - below), 6)
        out[well, 4] = round(1 - np.searchsorted(row, lower, side="right") / count, 6)
        out[well, 5] = round(1 - np.searchsorted(row, upper, side="right") / count, 6)
    return out

"""Wells ranked by a weighted mean of criteria, with each well's reasons and how firm its place is."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.errors import LeakcoreError
from leakcore.geo.layers import Layer
from leakcore.priority.criteria import Measurement, measure
from leakcore.priority.recipes import Recipe
from leakcore.progress import Progress, silent
from leakcore.randomness import stream
from leakcore.tables.reading import Reading

TOP = 100
WEIGHT_SPREAD = 0.5
"""In the test of sensitivity, each weight moves by up to this share of itself, up or down."""
MEANING = "A priority runs from 0 to 100. It follows the chosen weights, and is not the chance of a leak."
BANDS = ("top 2%", "top 10%", "top 25%", "lower priority", "left out")
_BAND_ENDS = (0.02, 0.1, 0.25)
_FIRM = 0.9
_TRIALS = 200
_DECIMALS = 4
OF_THE_MODEL = {"rank": "model_rank", "reasons": "model_reasons"}


def rank_wells(
    wells: Reading | pd.DataFrame,
    recipe: Recipe | Iterable[str],
    layers: Mapping[str, Layer] | None = None,
    *,
    top: int = TOP,
    seed: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Rank wells by a weighted mean of criteria, each scaled from 0 to 100 over these wells.

    Parameters
    ----------
    wells : Reading or pandas.DataFrame
        From `read_wells`, or from `score` if the model is a criterion.
    recipe : Recipe or iterable of str
        The criteria, as "age" or "near:streams=2".
    layers : mapping of str to Layer, optional
        The layers that the criteria name. `towns` is built in.
    top, seed : int
        `stays_in_top` is the share of 200 seeded trials in which a well is among the first `top`.
    progress : callable, optional
        Called with the share done and the step under way.

    Returns
    -------
    pandas.DataFrame
        Every well, most urgent first; ties go by ID. `priority` runs from 0 to 100 and is no probability.
        `reasons` gives the points that add up to it. Distances are in `<layer>_km`.

    Examples
    --------
    >>> wells = pd.DataFrame({"well_id": ["A", "B", "C"], "Depth": [900, 2400, None]})
    >>> for reasons in rank_wells(wells, ["high:Depth"])["reasons"]:
    ...     print(reasons)
    Depth 2,400 (100 points)
    Depth not recorded, so the middle is taken (50 points)
    Depth 900 (0 points)
    """
    table = wells.beside(wells.data) if isinstance(wells, Reading) else wells
    recipe = recipe if isinstance(recipe, Recipe) else Recipe.parse(recipe)
    if top < 1:
        raise LeakcoreError(f"The top of the list holds 1 well or more, not {top:,}.")
    if table.empty:
        raise LeakcoreError("There are no wells to rank.")
    measured: list[Measurement] = []
    for criterion in recipe.weights:
        progress(0.8 * len(measured) / len(recipe.weights), f"Measuring: {criterion.label}")
        measured.append(measure(table, criterion, layers or {}))
    progress(0.8, "Ranking")
    points = np.column_stack([each.scaled() for each in measured]) * recipe.shares
    priority = points.sum(axis=1).round(_DECIMALS)
    keys = pa.table({"priority": -priority, "id": table["well_id"].astype("str")})
    order = pc.sort_indices(keys, [("priority", "ascending"), ("id", "ascending")]).to_numpy().astype(int)
    ranked = table.take(order)
    if "balanced_probability" in table:
        ranked = ranked.rename(columns=OF_THE_MODEL)
    ours = {
        "rank": np.arange(1, len(table) + 1),
        "well_id": ranked["well_id"],
        "priority": priority[order],
        "reasons": pd.array(_reasons(measured, points, recipe.shares > 0).take(order), "str"),
        "stays_in_top": stays_in_top(points[order], top, seed),
        **ranked.filter(["latitude", "longitude"]),
        **{name: values[order] for each in measured for name, values in each.columns.items()},
    }
    rest = ranked.drop(columns=["well_id", "latitude", "longitude"], errors="ignore")
    taken = {name.casefold() for name in ours}
    rest = rest.rename(columns=lambda name: f"{name} (file)" if name.casefold() in taken else name)
    return pd.concat([pd.DataFrame(ours, ranked.index), rest], axis=1)


def stays_in_top(points: np.ndarray, top: int, seed: int) -> np.ndarray:
    """How often each row of `points` (wells by criteria, best first) is in the `top` as the weights move.

    Wells that tie for the last places share them, since only their IDs tell them apart.

    >>> stays_in_top(np.array([[50.0, 50.0], [20.0, 20.0], [20.0, 20.0], [0.0, 5.0]]), 2, 0).tolist()
    [1.0, 0.5, 0.5, 0.0]
    """
    if top >= len(points):
        return np.ones(len(points))
    factors = 1 + stream(seed, "weights").uniform(-WEIGHT_SPREAD, WEIGHT_SPREAD, (_TRIALS, points.shape[1]))
    # A well that cannot pass the worst of today's top in any trial is never in the top.
    ahead = points - points[:top].min(axis=0)
    rivals = np.flatnonzero(ahead.sum(axis=1) + WEIGHT_SPREAD * np.abs(ahead).sum(axis=1) >= 0)
    contested, wins = points[rivals], np.zeros(len(rivals))
    for trial in factors:
        totals = (contested @ trial).round(2 * _DECIMALS)
        last = np.partition(totals, -top)[-top]
        above, tied = totals > last, totals == last
        wins[above] += 1
        wins[tied] += (top - above.sum()) / tied.sum()
    shares = np.zeros(len(points))
    shares[rivals] = (wins / _TRIALS).round(3)
    return shares


def _reasons(measured: Sequence[Measurement], points: np.ndarray, counts: np.ndarray) -> pa.Array:
    """The fact and points of each criterion that `counts`, the largest first."""
    amounts = pa.array([f" ({amount} point{'' if amount == 1 else 's'})" for amount in range(101)])
    phrases = []
    for column in np.flatnonzero(counts).tolist():
        each = measured[column]
        facts = pa.array(each.facts.categories, pa.string()).take(each.facts.codes)
        middle = pc.if_else(np.isnan(each.urgency), ", so the middle is taken", "")
        amount = amounts.take(points[:, column].round().astype(int))
        phrases.append(pc.binary_join_element_wise(facts, middle, amount, "").cast(pa.large_string()))
    order = np.argsort(-points[:, counts], axis=1, kind="stable")
    parts = [pc.choose(pa.array(place), *phrases) for place in order.T]
    return pc.binary_join_element_wise(*parts, pa.scalar("; ", pa.large_string()))


def bands(ranked: pd.DataFrame) -> pd.Categorical:
    """Each well's part of the list, for colouring a map. Wells that tie share their mean rank."""
    priority = ranked["priority"]
    share = (priority.rank(ascending=False) - 1) / priority.count()
    codes = np.where(priority.isna(), len(BANDS) - 1, np.searchsorted(_BAND_ENDS, share))
    return pd.Categorical.from_codes(codes, BANDS)


def summary(ranked: pd.DataFrame, recipe: Recipe, top: int = TOP) -> list[str]:
    """How a ranking was made and how firm it is, as lines of text."""
    top = min(top, len(ranked))
    lines = [f"Ranked {len(ranked):,} wells by priority: {recipe}.", MEANING]
    tied = int((ranked["priority"] == ranked["priority"].iloc[top - 1]).sum())
    if top < len(ranked) and ranked["priority"].iloc[top] == ranked["priority"].iloc[top - 1]:
        lines.append(f"{tied:,} wells tie at rank {top:,}, and go by ID. Add a criterion to tell them apart.")
    if len(recipe.weights) > 1:
        firm = int((ranked["stays_in_top"].iloc[:top] >= _FIRM).sum())
        lines.append(
            f"{firm:,} of the first {top:,} stay there in at least {_FIRM:.0%} of trials in which each "
            f"weight moves by up to {WEIGHT_SPREAD:.0%}."
        )
    return lines

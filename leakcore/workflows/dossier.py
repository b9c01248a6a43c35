"""All that the workspace knows of one well: its record, history, score and surroundings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from leakcore.campaign.plan_records import SavedPlan, plans_of_well, reserved
from leakcore.geo.layers import Layer
from leakcore.store.register import Register
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.water.case import around
from leakcore.wells import inventory
from leakcore.wells.calibration import NOT_SCORED
from leakcore.wells.card import Card
from leakcore.wells.explanation import Explanation
from leakcore.wells.history import History, state_of, well_history, with_history
from leakcore.wells.model import KIND, load_model
from leakcore.wells.runs import explain_saved
from leakcore.workflows import priority
from leakcore.workflows.lists import Filter, about
from leakcore.workflows.register import main_register
from leakcore.workflows.results import well_called
from leakcore.workflows.sites import has_samples, open_sites, radius_of, register_wells
from leakcore.workflows.wells import ranked_with_history

_PLACE = ["latitude", "longitude"]


@dataclass(frozen=True, eq=False)
class Ranking:
    """A well's `row` in a list of so many ranked `wells` from a `run`, with the facts `about` a priority."""

    run: SavedRecord
    row: pd.Series
    wells: int
    about: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Score:
    """A ranking with what lies behind it. A well that the model did not score has no `explanation`."""

    ranking: Ranking
    card: Card
    explanation: Explanation | None
    sources: dict[str, str]


@dataclass(frozen=True, eq=False)
class NearLayer:
    """How far the nearest shape of a layer is, and how many come `within` the radius."""

    layer: Layer
    distance_km: float
    within: int


@dataclass(frozen=True, eq=False)
class Surroundings:
    """The other `wells` and the water `sites` within the radius, nearest first, and every layer."""

    radius_km: float
    wells: pd.DataFrame
    sites: pd.DataFrame | None
    """None if the register has no samples at all."""
    layers: list[NearLayer]


@dataclass(frozen=True, eq=False)
class Dossier:
    """One well. It has no `score` if no run holds it, and nothing `nearby` if it has no location."""

    record: pd.Series
    state: str
    history: History
    plans: list[SavedPlan]
    score: Score | None
    nearby: Surroundings | None
    synthetic: bool

    @property
    def name(self) -> str:
        return self.record["well_id"]


def dossier(workspace: Workspace, well: str, *, synthetic: bool = False) -> Dossier:
    r"""Gather what is known of a well, with its place in the newest run that holds it.

    Parameters
    ----------
    workspace : Workspace
    well : str
        Its ID in any spelling, or its licence number.
    synthetic : bool
        Whether to use the synthetic register where there is also a real one.

    Examples
    --------
    >>> from leakcore.tables.reading import Upload
    >>> from leakcore.workflows.register import add_wells
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> _ = add_wells(workspace, Upload("a.csv", b"well_id,Result\nA,serious\n"))
    >>> dossier(workspace, "a").state
    'serious and open'
    """
    register = main_register(workspace, synthetic)
    well_id, key = well_called(workspace, well, register.synthetic)
    known = pd.Series({"well_id": well_id, "well_key": key})
    return _dossier(workspace, register, known, _latest_ranking(workspace, register, known))


def dossier_of(workspace: Workspace, ranking: Ranking) -> Dossier:
    """The dossier of a well as a list shows it."""
    named = ranking.row.filter(["well_id", "well_key", "well_name", "licence", "licensee", *_PLACE])
    return _dossier(workspace, workspace.register(ranking.run.synthetic), named, ranking)


def _dossier(workspace: Workspace, register: Register, known: pd.Series, ranking: Ranking | None) -> Dossier:
    """`known` stands in for the record of a well that the inventory lacks."""
    key = known["well_key"]
    record, history = inventory.well(register, key), well_history(register, key)
    record = known if record is None else record
    return Dossier(
        record,
        state_of(history, key in reserved(register)),
        history,
        plans_of_well(register, key),
        _score(ranking) if ranking else None,
        _surroundings(workspace, register, record) if record.reindex(_PLACE).notna().all() else None,
        register.synthetic,
    )


def _latest_ranking(workspace: Workspace, register: Register, well: pd.Series) -> Ranking | None:
    """By the priority that the run was left on, if any. Of a well's several rows, the most urgent."""
    for run in workspace.runs(KIND):
        if run.synthetic != register.synthetic or not (run.results()["well_key"] == well["well_key"]).any():
            continue
        wells, facts = ranked_with_history(workspace, run), {}
        if recipe := priority.recipe_of(workspace, run, wells):
            layers = priority.layers(workspace)
            wells = priority.rank_among(wells, recipe, Filter(), layers)
            facts = priority.about_recipe(recipe, Filter(), layers)
        return Ranking(run, wells[wells["well_key"] == well["well_key"]].iloc[0], len(wells), facts)
    return None


def _score(ranking: Ranking) -> Score:
    run, row = ranking.run, ranking.row
    model = load_model(run.model_path)
    explanation = None if row["tier"] == NOT_SCORED else explain_saved(run, int(row.name), model)
    of_priority = {topic: fact for topic, fact in ranking.about.items() if topic not in row.index}
    return Score(ranking, model.card, explanation, about(run) | of_priority)


def _surroundings(workspace: Workspace, register: Register, here: pd.Series) -> Surroundings:
    radius_km, place = radius_of(register), here[_PLACE].to_numpy(float)[np.newaxis]
    wells = around(here, register_wells(register), radius_km)
    wells = with_history(wells[wells["well_key"] != here["well_key"]], register, reserved(register))
    sites = open_sites(workspace, register.synthetic).by_number if has_samples(register) else None
    layers = [
        NearLayer(
            layer,
            float(layer.index.distance_km(place)[0]),
            int(layer.index.count_within(place, radius_km)[0]),
        )
        for layer in priority.layers(workspace).values()
    ]
    return Surroundings(radius_km, wells, None if sites is None else around(here, sites, radius_km), layers)

"""What a page lists for a run: its rows as the register and this tab's choice of ranking have them now."""

from dataclasses import dataclass, field

import pandas as pd
import streamlit as st

from leakcore.campaign.plan_records import reserved
from leakcore.errors import LeakcoreError
from leakcore.priority.recipes import Recipe
from leakcore.store.saved import SavedRecord
from leakcore.ui.widgets.session import results_of, workspace
from leakcore.wells.history import moment, with_history
from leakcore.wells.model import KIND as WELLS
from leakcore.workflows import priority
from leakcore.workflows.lists import Filter


@dataclass(frozen=True, eq=False)
class Listing:
    """A run's `table` under its own index. Tabs share it, so it must not be changed in place."""

    key: str
    """Differs whenever the table does."""
    table: pd.DataFrame
    recipe: Recipe | None = None
    """None where the model ranks the rows."""
    about: dict[str, str] = field(default_factory=dict)
    failure: str = ""
    """Why the chosen priority could not be used."""


def scored(run: SavedRecord) -> Listing:
    """The run as its model ranked it. Wells have their states and results from the register."""
    if run.kind != WELLS:
        return Listing(str(run.folder), results_of(run))
    return _scored(f"{run.folder} {moment(workspace().register(run.synthetic))}", run)


@st.cache_resource(max_entries=4, show_spinner=False)
def _scored(key: str, _run: SavedRecord) -> Listing:
    register = workspace().register(_run.synthetic)
    return Listing(key, with_history(results_of(_run), register, reserved(register)))


def listing(run: SavedRecord) -> Listing:
    """The run as this tab has chosen to rank it."""
    base = scored(run)
    if run.kind != WELLS or (recipe := chosen_recipe(run)) is None:
        return base
    among = st.session_state.get(f"among.{run.id}", Filter())
    key = f"{base.key} {moment(workspace().register())} {recipe.entries} {among!r}"
    return _prioritised(key, base, recipe, among)


@st.cache_resource(max_entries=4, show_spinner="Ranking by priority")
def _prioritised(key: str, _base: Listing, _recipe: Recipe, _among: Filter) -> Listing:
    layers, wells = priority.layers(workspace()), _base.table
    try:
        ranked = priority.rank_among(wells, _recipe, _among if _among.mask(wells).any() else Filter(), layers)
    except LeakcoreError as error:
        return Listing(_base.key, wells, failure=str(error))
    about = priority.about_recipe(_recipe, _among, layers)
    return Listing(key, priority.with_the_rest(ranked, wells), _recipe, about)


def chosen_recipe(run: SavedRecord) -> Recipe | None:
    """This tab's priority for a run. A new tab starts where the run was left."""
    name = f"recipe.{run.id}"
    if name not in st.session_state:
        st.session_state[name] = priority.recipe_of(workspace(), run, results_of(run))
    return st.session_state[name]


def choose_recipe(run: SavedRecord, recipe: Recipe | None) -> None:
    st.session_state[f"recipe.{run.id}"] = recipe
    priority.remember_recipe(run, recipe)


def rank_among(run: SavedRecord, among: Filter) -> None:
    """Say which wells a priority is scaled over."""
    st.session_state[f"among.{run.id}"] = among

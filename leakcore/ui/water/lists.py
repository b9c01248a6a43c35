"""What the Groundwater page can list: the register's sites as they are now, or one screening as it was."""

import zlib
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from functools import cached_property

import pandas as pd
import streamlit as st

from leakcore import __version__
from leakcore.store.register.origins import in_force
from leakcore.store.saved import SavedRecord
from leakcore.ui.widgets.address import linked_run
from leakcore.ui.widgets.session import current_run, model_of, open_run, workspace
from leakcore.water import history
from leakcore.water.analytes import METHANE_NOTE
from leakcore.water.case import distance_text
from leakcore.water.findings import methane_text
from leakcore.water.model import KIND, WaterModel, load_model
from leakcore.water.scoring import completed, our_columns, with_findings
from leakcore.water.thresholds import Thresholds
from leakcore.workflows.sites import Sites, has_samples, open_sites
from leakcore.workflows.water import run_thresholds

SITES = {False: "sites", True: "synthetic-sites"}
"""What an address calls the list of each register's sites, by whether it is synthetic."""
_REGISTERS = {name: synthetic for synthetic, name in SITES.items()}


@dataclass(frozen=True)
class WaterList(SavedRecord):
    """A list in the shape of a saved run, so that the toolbar, the map and exports treat both alike.

    `folder` is never made: it only differs whenever the table does. `shown` is the table with every analyte
    and with its numbers worded.
    """

    noun: str
    table: pd.DataFrame
    shown: pd.DataFrame
    model: WaterModel
    thresholds: Thresholds

    def results(self) -> pd.DataFrame:
        return self.table

    @property
    def address(self) -> str:
        """What a link calls the list. That of the sites outlasts their changes."""
        return SITES[self.synthetic] if self.noun == "site" else self.id

    @cached_property
    def names(self) -> pd.Series:
        """What a link calls each row. Samples that share an ID are told apart by their rank."""
        names = self.shown["name"].astype("str").fillna("")
        return names.mask(names.duplicated(keep=False), names + " #" + self.shown["rank"].astype("str"))


def site_address(name: str, synthetic: bool) -> dict[str, str]:
    """The query of a link to a site's page."""
    return {"site": name, **({"register": "synthetic"} if synthetic else {})}


def sites_of(synthetic: bool) -> Sites:
    """A register's sites. Every tab shares them, so they must not be changed in place."""
    return _sites(_state(synthetic), synthetic)


def registers_with_samples() -> list[bool]:
    """Whether each is synthetic. That of this tab's run comes first, and else the real one."""
    run = current_run(KIND)
    order = (True, False) if run and run.synthetic else (False, True)
    return [synthetic for synthetic in order if has_samples(workspace().register(synthetic))]


def has_lists() -> bool:
    return bool(current_run(KIND) or registers_with_samples())


def pick_list() -> WaterList:
    """A choice of list. It starts on the sites, unless an earlier run has been opened."""
    run, runs = current_run(KIND), {run.id: run for run in workspace().runs(KIND)}
    labels = {
        SITES[each]: f"All {'synthetic ' if each else ''}sites, up to date"
        for each in registers_with_samples()
    }
    labels |= {each.id: f"As screened: {each.label}" for each in runs.values()}
    newest, opened = next(iter(runs), None), run and run.id
    choice, seen = st.session_state.get("water.list", (None, None))
    if seen != (opened, newest) or choice not in labels:
        choice = next(iter(labels)) if opened == newest else opened

    def choose(chosen: str) -> None:
        if chosen in runs:
            open_run(runs[chosen])
        st.session_state["water.list"] = chosen, (chosen if chosen in runs else opened, newest)

    if linked := linked_run(KIND, labels):
        choose(choice := linked)
    st.session_state["water.run"] = choice
    st.selectbox(
        "List",
        labels,
        format_func=labels.__getitem__,
        key="water.run",
        on_change=lambda: choose(st.session_state["water.run"]),
        label_visibility="collapsed",
        icon=":material/history:",
        width=270,
    )
    if choice in runs:
        return _run_list(str(runs[choice].folder), runs[choice])
    return _site_list(_state(_REGISTERS[choice]), _REGISTERS[choice])


def _state(synthetic: bool) -> str:
    """Differs whenever the register does, or the run whose model it is assessed with."""
    register, runs = workspace().register(synthetic), workspace().runs(KIND)
    changed = register.activity(1)["time"].tolist()
    return f"{register.folder} {register.version} {changed} {[run.id for run in runs]}"


@st.cache_resource(max_entries=2, show_spinner="Assessing the register's sites")
def _sites(state: str, synthetic: bool) -> Sites:
    return open_sites(workspace(), synthetic)


@st.cache_resource(max_entries=2, show_spinner="Listing the sites")
def _site_list(state: str, synthetic: bool) -> WaterList:
    sites = sites_of(synthetic)
    table, model = sites.table, sites.model
    near = {"wells": "the register's", "radius_km": sites.radius_km} if "wells_nearby" in table else {}
    # Filters and the picked row last until the samples change.
    imports = [each.id for each in in_force(sites.register, history.KIND)]
    return WaterList(
        folder=sites.register.folder
        / str(zlib.crc32(state.encode()))
        / f"sites-{synthetic}-{zlib.crc32(str(imports).encode())}",
        kind=KIND,
        name="All sites",
        created=datetime.now(UTC),
        written_by=__version__,
        synthetic=synthetic,
        settings=asdict(sites.thresholds) | near,
        summary=tuple(model.card.summary()),
        model_name=model.card.name,
        rows=len(table),
        files={},
        options={},
        noun="site",
        table=table,
        shown=_worded(table),
        model=model,
        thresholds=sites.thresholds,
    )


@st.cache_resource(max_entries=3, show_spinner="Opening the run")
def _run_list(folder: str, _run: SavedRecord) -> WaterList:
    table = with_findings(_run.results())
    record = {field.name: getattr(_run, field.name) for field in fields(SavedRecord)}
    record["folder"] = _run.folder / _run.id
    return WaterList(
        **record,
        noun="sample",
        table=table,
        shown=_worded(table),
        model=model_of(_run, load_model),
        thresholds=run_thresholds(_run),
    )


def _worded(table: pd.DataFrame) -> pd.DataFrame:
    shown = completed(our_columns(table))
    shown = shown.assign(name=shown.get("site", shown["sample_id"]), methane=methane_text(shown))
    shown.loc[shown["CH4"].isna() & shown[METHANE_NOTE].notna(), "methane"] = "see note"
    shown["methane"] = _ordered(shown["methane"], shown["CH4"])
    if "nearest_well_km" in shown:
        shown["nearest"] = _ordered(shown["nearest_well_km"].map(distance_text), shown["nearest_well_km"])
    return shown


def _ordered(words: pd.Series, numbers: pd.Series) -> pd.Categorical:
    """Words that sort as their numbers do."""
    order = words[numbers.sort_values(na_position="first").index].dropna().unique()
    return pd.Categorical(words.mask(words == ""), order[order != ""], ordered=True)

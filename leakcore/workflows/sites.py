"""The register's water sites as they stand now, the agency's thresholds, and the case on each site."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from leakcore.campaign.orders import MUST, orders_in_force
from leakcore.errors import LeakcoreError
from leakcore.store.inputs import Inputs
from leakcore.store.register import Register
from leakcore.store.register.origins import Imported, in_force
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading, counted, listed
from leakcore.water import history, well_gas
from leakcore.water.builtin import builtin_model
from leakcore.water.case import Case, around, gas_first_seen, wells_to_inspect
from leakcore.water.model import KIND, WaterModel, load_model
from leakcore.water.proximity import RADIUS_KM, check_radius, measurable, proximity
from leakcore.water.scoring import assess, completed, ranked
from leakcore.water.site_findings import find_site, site_findings, site_of_each
from leakcore.water.thresholds import Thresholds
from leakcore.wells.ages import spud_dates
from leakcore.wells.history import with_history
from leakcore.wells.importing import add_wells
from leakcore.wells.inventory import inventory
from leakcore.wells.reading.fields import NON_SERIOUS, SERIOUS
from leakcore.workflows.plans import send_to_plan

_THRESHOLDS, _RADIUS = "water thresholds", "water radius"
_WELLS = ["well_name", "licensee", "latitude", "longitude", "spud_date", "age_months"]


def thresholds_of(register: Register) -> Thresholds:
    """The agency's thresholds, or the defaults."""
    return Thresholds(**register.setting(_THRESHOLDS, {}))


def radius_of(register: Register) -> float:
    """How near to a site, in km, the agency counts a well as nearby."""
    return register.setting(_RADIUS, RADIUS_KM)


def set_thresholds(
    workspace: Workspace, thresholds: Thresholds, radius_km: float | None = None, synthetic: bool = False
) -> None:
    """Make these the agency's thresholds, for the list of sites and for later screenings.

    Parameters
    ----------
    workspace : Workspace
    thresholds : Thresholds
    radius_km : float, optional
        How far "nearby" reaches, in km. Without it, that stays as it is.
    synthetic : bool
        Whether to change the synthetic register's.

    Examples
    --------
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> set_thresholds(workspace, Thresholds(rise_mg_l=2))
    >>> thresholds_of(workspace.register()).rise_mg_l
    2
    """
    register, defaults = workspace.register(synthetic), asdict(Thresholds())
    changed = {name: value for name, value in asdict(thresholds).items() if value != defaults[name]}
    with register.transaction():
        register.set_setting(_THRESHOLDS, changed or None)
        if radius_km is not None:
            check_radius(radius_km)
            register.set_setting(_RADIUS, None if radius_km == RADIUS_KM else radius_km)


def add_nearby_wells(
    workspace: Workspace, wells: Reading, inputs: Inputs | None = None, synthetic: bool = False
) -> Imported:
    """Add oil and gas wells to measure the real, or the `synthetic`, sites against."""
    if wells.synthetic != synthetic:
        kinds = ("synthetic", "real") if wells.synthetic else ("real", "synthetic")
        raise LeakcoreError("These wells are {}, and cannot stand beside {} water sites.".format(*kinds))
    if not measurable(wells.data):
        raise LeakcoreError("No well has a location, so distances to wells cannot be measured.")
    return add_wells(workspace.register(synthetic), wells, inputs)


def add_well_gas(workspace: Workspace, reading: Reading, synthetic: bool = False) -> Imported:
    """Keep analyses of oil and gas wells' own gas, from `read_samples`, for the plots of sites near them."""
    return well_gas.add_well_gas(workspace.register(synthetic or reading.synthetic), reading)


def register_wells(register: Register) -> pd.DataFrame:
    """The register's wells that have a location, with what a site's case needs of them."""
    wells = inventory(register, _WELLS).dropna(subset=["latitude", "longitude"])
    return wells.assign(spud_date=spud_dates(wells).astype("M8[s]"))


def has_samples(register: Register) -> bool:
    return bool(in_force(register, history.KIND))


@dataclass(frozen=True, eq=False)
class Sites:
    """Every sample of a register, assessed with its site's whole history. `site` numbers each one's site."""

    register: Register
    reading: Reading
    model: WaterModel
    thresholds: Thresholds
    radius_km: float
    wells: pd.DataFrame
    samples: pd.DataFrame
    site: np.ndarray

    @cached_property
    def by_number(self) -> pd.DataFrame:
        return site_findings(self.samples, self.site, self.thresholds)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each site, most urgent first."""
        sites = self.by_number
        near = proximity(sites, self.wells, self.radius_km) if measurable(sites, self.wells) else None
        table = ranked(sites, near, self.register.synthetic)
        table.insert(1, "site", sites["site"])
        table.insert(table.columns.get_loc("sample_date") + 1, "samples", sites["samples"])
        return self.reading.beside(table)

    def name_of(self, sample: pd.Series) -> str | None:
        """The site of a sample from any list; None if the register no longer has the sample."""
        same = (self.samples["sample_id"].str.casefold() == sample["sample_id"].casefold()).to_numpy(bool)
        rows = np.flatnonzero(same)
        for column in ("sample_date", "site_id" if pd.notna(sample["site_id"]) else "latitude"):
            values, wanted = self.samples[column].iloc[rows], sample[column]
            agrees = (values.isna() if pd.isna(wanted) else values == wanted).to_numpy(bool)
            rows = rows[agrees] if agrees.any() else rows
        return self.by_number["site"].iloc[self.site[rows[0]]] if len(rows) else None

    def case(self, typed: str) -> Case:
        """The case on the site with this name, or with a sample of this ID."""
        number = find_site(self.by_number["site"], self.samples, self.site, typed)
        site = self.by_number.iloc[[number]]
        here = site.iloc[0]
        samples = self.samples[self.site == number].sort_values(
            "sample_date", kind="stable", na_position="first"
        )
        wells = with_history(around(here, self.wells, self.radius_km), self.register)
        wells = wells.assign(leaked=wells["label"].isin([SERIOUS, NON_SERIOUS]))
        return Case(
            site,
            samples,
            around(here, self.by_number, self.radius_km).drop(site.index, errors="ignore"),
            wells_to_inspect(wells, gas_first_seen(here, samples)),
            around(here, self._well_gas, self.radius_km),
            self.radius_km,
            self.thresholds,
            self.model,
            self.register.synthetic,
        )

    @cached_property
    def _well_gas(self) -> pd.DataFrame:
        return well_gas.well_gas(self.register, self.wells)


def open_sites(workspace: Workspace, synthetic: bool = False) -> Sites:
    """Assess the register's samples with the model of its latest screening, or else the built-in one.

    Examples
    --------
    With a `workspace` that holds samples::

        open_sites(workspace).case("Site A").lines
    """
    register = workspace.register(synthetic)
    if not has_samples(register):
        raise LeakcoreError("The register has no water samples yet. Screen a file of them, or add one.")
    latest = next((run for run in workspace.runs(KIND) if run.synthetic == synthetic), None)
    model = load_model(latest.model_path) if latest else builtin_model()
    reading, thresholds = history.as_reading(register), thresholds_of(register)
    samples = assess(completed(reading.data), model, thresholds)
    wells = register_wells(register)
    return Sites(
        register, reading, model, thresholds, radius_of(register), wells, samples, site_of_each(samples)
    )


def send_wells_to_plan(workspace: Workspace, case: Case, well_keys: Sequence[str]) -> list[str]:
    """Make these of a case's wells must-visits of the next plan, and say what became of them."""
    wells = case.wells[case.wells["well_key"].isin(well_keys)]
    send_to_plan(workspace, wells, f"Near water site {case.name}: {case.row['finding']}", case.synthetic)
    orders = orders_in_force(workspace.register(case.synthetic))
    excluded = orders.loc[orders["well_key"].isin(well_keys) & (orders["kind"] != MUST), "well_id"].tolist()
    said = [f"The next plan must visit {counted(len(wells) - len(excluded), 'well')} for {case.name}."]
    return said + ([f"Excluded from plans, and so not sent: {listed(excluded)}."] if excluded else [])


def current_sites(workspace: Workspace, synthetic: bool = False) -> pd.DataFrame:
    r"""Every site in the register with its finding as of its latest samples, most urgent first.

    Parameters
    ----------
    workspace : Workspace
    synthetic : bool
        Whether to use the synthetic register.

    Returns
    -------
    DataFrame
        The columns of `water.score`, with each `site`'s name and its number of `samples`.

    Examples
    --------
    >>> from leakcore.water import read_samples
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> visits = pd.DataFrame({"Site": "W1", "Date": ["2019-05-20", "2024-05-20"], "CH4 (mg/L)": [0.1, 9]})
    >>> _ = history.add_samples(workspace.register(), read_samples(visits))
    >>> current_sites(workspace)[["site", "finding", "samples"]].to_numpy().tolist()
    [['W1', 'possibly new gas', 2]]
    """
    return open_sites(workspace, synthetic).table

"""The case on one site: its history, its neighbours, and the oil and gas wells to inspect."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from leakcore.geo.neighbours import EARTH_RADIUS_KM, on_sphere
from leakcore.water import findings
from leakcore.water.model import WaterModel
from leakcore.water.thresholds import Thresholds

WELLS_LISTED = 10
RECENT = pd.Timedelta(days=2 * 365)
"""How long before gas was first seen a well may have been spudded, and still count as new."""
NEARER = 3.0
"""A new well counts as this many times nearer, and so does one with a leak on record."""
NEW, OLDER, LATER, UNDATED, NO_GAS = "new", "older", "later", "undated", "no gas"
ORDER = (
    f"Wells are listed nearest first, but one counts as {NEARER:g} times nearer if it was spudded in the two "
    f"years before the gas was first seen, and {NEARER:g} times again if it has a leak on record. Wells "
    "spudded after the gas was first seen come last. Nearness is a reason to look, not proof."
)
_PLACE = ["latitude", "longitude"]
_ONE_WELL_KM = 1.0


@dataclass(frozen=True, eq=False)
class Case:
    """All that is known of one site.

    Attributes
    ----------
    site : DataFrame
        Its one row, with its finding.
    samples : DataFrame
        Its assessed samples, oldest first.
    neighbours, wells, well_gas : DataFrame
        Within `radius_km`, each with its `distance_km`: other sites, the oil and gas wells in the order to
        inspect them, and analyses of such wells' gas.
    """

    site: pd.DataFrame
    samples: pd.DataFrame
    neighbours: pd.DataFrame
    wells: pd.DataFrame
    well_gas: pd.DataFrame
    radius_km: float
    thresholds: Thresholds
    model: WaterModel
    synthetic: bool

    @property
    def row(self) -> pd.Series:
        return self.site.iloc[0]

    @property
    def name(self) -> str:
        return self.row["site"]

    @property
    def located(self) -> bool:
        return bool(self.site[_PLACE].notna().all(axis=None))

    @property
    def lines(self) -> list[findings.Line]:
        return findings.lines(self.site, self.thresholds)

    def cautions(self) -> list[str]:
        """What a reader of the finding should also know."""
        said = []
        spread = np.nanmax(distances_km(self.row, self.samples), initial=0)
        if spread > _ONE_WELL_KM:
            said.append(
                f"These samples share a site ID, but lie up to {distance_text(spread)} apart. If they come "
                "from different wells, give each its own ID: their history means nothing until then."
            )
        flagged = self.samples[self.samples["lines_for"] > self.row["lines_for"]].dropna(subset="sample_date")
        if len(flagged):
            last = flagged.iloc[-1]
            said.append(f"The sample of {last['sample_date']:%Y-%m-%d} read as {last['finding']}.")
        return said


def distances_km(here: pd.Series, places: pd.DataFrame) -> np.ndarray:
    """Along the globe, from one row to each of `places`; blank where either has no location."""
    chord = np.linalg.norm(on_sphere(places[_PLACE]) - on_sphere(here[_PLACE].to_numpy(float)), axis=1)
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / (2 * EARTH_RADIUS_KM), 1))


def around(here: pd.Series, places: pd.DataFrame, radius_km: float) -> pd.DataFrame:
    """Those of `places` within the radius, nearest first, with their `distance_km`."""
    distance = distances_km(here, places)
    near = distance <= radius_km
    return places[near].assign(distance_km=distance[near]).sort_values("distance_km", kind="stable")


def distance_text(km: float) -> str:
    """Metres up to a kilometre; empty if unknown.

    >>> distance_text(0.033), distance_text(0.9996), distance_text(12.34)
    ('33 m', '1.0 km', '12.3 km')
    """
    if np.isnan(km):
        return ""
    return f"{1000 * km:.0f} m" if round(km, 3) < 1 else f"{km:,.1f} km"


def gas_first_seen(site: pd.Series, samples: pd.DataFrame) -> pd.Timestamp:
    """The day of the site's change, or else of its first sample with a sign of new gas; else NaT."""
    if pd.notna(site["changed_by"]):
        return site["changed_by"]
    return samples.loc[samples["lines_for"] > 0, "sample_date"].min()


def wells_to_inspect(wells: pd.DataFrame, first_seen: pd.Timestamp) -> pd.DataFrame:
    """Wells in the `ORDER` to inspect them, each with its `timing` and, in words, when it was `spudded`.

    `wells` has `distance_km`, `spud_date`, and `leaked`, which is true for a leak on record.
    """
    spud = wells["spud_date"]
    before = first_seen - spud if pd.notna(first_seen) else spud - spud
    cases = [
        spud.isna(),
        np.full(len(wells), pd.isna(first_seen)),
        before < pd.Timedelta(0),
        before <= RECENT,
    ]
    timing = np.select(cases, [UNDATED, NO_GAS, LATER, NEW], OLDER)
    weighed = wells["distance_km"] / np.where(timing == NEW, NEARER, 1) / np.where(wells["leaked"], NEARER, 1)
    words = [_spudded(*each) for each in zip(timing, spud, before.dt.days, strict=True)]
    ordered = wells.assign(timing=timing, spudded=words).iloc[np.lexsort((weighed, timing == LATER))]
    return ordered.assign(order=np.arange(1, len(ordered) + 1)).reset_index(drop=True)


def _spudded(timing: str, spud: pd.Timestamp, days: float) -> str:
    if timing == UNDATED:
        return "unknown"
    if timing == NO_GAS:
        return f"{spud:%Y-%m-%d}"
    if timing == LATER:
        return f"{spud:%Y-%m-%d}, after the gas"
    span = f"{days / 365.25:.0f} years" if timing == OLDER else f"{days / 30.44:.0f} months"
    if days < 60:
        span = "1 day" if days == 1 else f"{days:.0f} days"
    return f"{spud:%Y-%m-%d}, {span} before the gas"

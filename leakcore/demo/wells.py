"""Synthetic wells whose true risk is known: their places, their records and their gaps."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from leakcore.errors import LeakcoreError
from leakcore.randomness import stream
from leakcore.tables.reading import Reading
from leakcore.wells.reading import read_wells
from leakcore.wells.reading.fields import AGES_AT, LABELS

# Centre, spread (degrees of latitude), share of wells, depth (m), share of oil wells, and formations.
_PLAYS = (
    (53.2, -110.8, 0.55, 14, 620, 0.85, ("Sparky", "Lloydminster", "Colony")),
    (54.6, -110.8, 0.30, 6, 480, 0.90, ("Clearwater", "Grand Rapids", "Colony")),
    (50.1, -111.2, 0.55, 15, 560, 0.10, ("Milk River", "Medicine Hat", "Bow Island")),
    (51.3, -112.4, 0.55, 13, 1100, 0.35, ("Glauconitic", "Belly River", "Viking")),
    (52.7, -113.2, 0.60, 13, 1350, 0.45, ("Viking", "Ellerslie", "Leduc")),
    (53.1, -115.2, 0.35, 10, 1750, 0.75, ("Cardium", "Belly River", "Ellerslie")),
    (51.9, -114.5, 0.35, 4, 2600, 0.35, ("Elkton", "Cardium", "Glauconitic")),
    (54.7, -115.5, 0.45, 5, 2400, 0.70, ("Swan Hills", "Viking", "Duvernay")),
    (54.3, -117.9, 0.50, 8, 3000, 0.15, ("Cadomin", "Montney", "Duvernay")),
    (56.0, -118.3, 0.60, 6, 1600, 0.45, ("Charlie Lake", "Montney", "Bluesky")),
    (55.9, -112.6, 0.70, 4, 450, 0.40, ("McMurray", "Wabiskaw", "Grand Rapids")),
    (58.5, -118.7, 0.45, 2, 1650, 0.70, ("Keg River", "Slave Point", "Bluesky")),
)
_POOLS = 900
_WEST_EDGE = ([49.0, 50.2, 51.2, 52.3, 53.4, 54.3], [-113.6, -114.2, -114.9, -116.0, -117.9, -119.95])
FORMATIONS = tuple(sorted({name for play in _PLAYS for name in play[-1]}))

_PIPES = {
    "surface": ((177.8, 25.3, 29.8), (219.1, 35.7, 41.7), (244.5, 48.1, 53.6), (339.7, 71.4, 81.1)),
    "production": ((114.3, 14.1, 17.3), (139.7, 23.1, 25.3), (177.8, 29.8, 34.2)),
}
_GRADES = ("H040", "J055", "K055", "L080", "N080", "P110")
_STATUSES = ("Issued", "Amended", "Suspension", "Abandoned", "RecCertified")
_PLUGS = ("Plate", "Cement And Plate", "Other")
_PRODUCTION = ("cumulative_gas_e3m3", "cumulative_oil_m3", "cumulative_water_m3", "production_months")
_PRODUCTION_CASING = tuple(f"production_casing_{x}" for x in ("depth_m", "size_mm", "weight_kg_m", "grade"))

# Fields that go missing together, the log-odds that they do, and how fast that rises with age.
_GAPS = (
    (("surface_casing_weight_kg_m", "surface_casing_grade"), -1.3, 0.9),
    (("production_casing_weight_kg_m", "production_casing_grade"), -1.4, 0.8),
    (_PRODUCTION_CASING, -2.5, 0.4),
    (("surface_casing_depth_m", "surface_casing_size_mm", "surface_casing_weight_kg_m"), -4.2, 0.6),
    (("surface_casing_grade", "production_casing_grade"), -2.8, 0.5),
    (("bottom_hole_temperature_c",), -1.1, 0.0),
    (("formation", *_PRODUCTION), -1.2, 0.2),
)

MAX_WELLS = 10_000_000
_DAYS_A_MONTH = 365.25 / 12
_LICENSEES = tuple(f"Synthetic Operator {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX")


@dataclass(frozen=True)
class SyntheticWells:
    """A `table` as a user would upload it, each well's `true_risk` of a serious leak, and its `outcome`."""

    table: pd.DataFrame
    true_risk: np.ndarray
    outcome: np.ndarray

    def reading(self) -> Reading:
        """The table, read as any upload is."""
        return replace(read_wells(self.table), name="synthetic wells")


def synthetic_wells(n: int, seed: int = 0, *, tested: bool, leak_rate: float = 1.0) -> SyntheticWells:
    """`n` wells of a synthetic Alberta in metric units, of which `leak_rate` leak, with their true risks.

    >>> wells = synthetic_wells(20_000, tested=True)
    >>> round(float(wells.true_risk.mean()), 2)
    0.16
    """
    if not 1 <= n <= MAX_WELLS:
        raise LeakcoreError(f"The number of wells must be from 1 to {MAX_WELLS:,}, not {n:,}.")
    if not 0 < leak_rate <= 1:
        raise LeakcoreError(f"The leak rate is a share above 0 and at most 1, not {leak_rate:g}.")
    random = stream(seed, "synthetic wells", tested)
    records = complete_records(n, random)
    risk, leaks = _serious_if_it_leaks(records), random.random(n) < leak_rate
    outcome = pd.Categorical.from_codes(leaks * (1 + (random.random(n) < risk)), LABELS)
    table, numbers = with_gaps(records, random), pd.Series(np.arange(n))
    age, idle = table.pop("age_months").to_numpy(), table.pop("months_since_abandonment").to_numpy()
    table.insert(0, "well_id", f"SYN-{'T' if tested else 'U'}{seed}-" + _padded(numbers + 1, 6))
    table.insert(1, "licence", _padded(2 * numbers + 1 + tested, 7))
    licensees = random.geometric(0.15, n) % len(_LICENSEES)
    table.insert(2, "licensee", pd.Categorical.from_codes(licensees, _LICENSEES))
    table["spud_date"], table["abandonment_date"] = _dates(age), _dates(idle)
    if tested:
        table["test_date"], table["label"] = _dates(random.uniform(0, np.minimum(age - 6, 120))), outcome
    table["synthetic"] = True
    return SyntheticWells(table, risk * leak_rate, np.asarray(outcome, object))


@cache
def pools() -> pd.DataFrame:
    """Each pool's centre, `spread`, `share` of wells, `depth`, `oil` share, `formation` and `era`."""
    random = stream(0, "pools")
    plays = np.array([play[:-1] for play in _PLAYS])
    chosen = random.choice(len(plays), _POOLS, p=plays[:, 3] / plays[:, 3].sum())
    latitude, longitude, spread, _, depth, oil = plays[chosen].T
    latitude, scattered = scatter(latitude, longitude, spread, random)
    layers, sizes = random.choice(3, _POOLS, p=[0.5, 0.3, 0.2]), random.lognormal(0, 0.7, _POOLS)
    return pd.DataFrame(
        {
            "latitude": latitude,
            "longitude": scattered,
            "spread": random.uniform(0.04, 0.14, _POOLS),
            "share": sizes / sizes.sum(),
            # The basin deepens towards the mountains.
            "depth": depth * np.exp(0.12 * (longitude - scattered) + random.normal(0, 0.12, _POOLS)),
            "oil": oil,
            "formation": [FORMATIONS.index(_PLAYS[p][-1][k]) for p, k in zip(chosen, layers, strict=True)],
            "era": random.normal(size=_POOLS),
        }
    )


def scatter(
    latitude: np.ndarray, longitude: np.ndarray, spread: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A place near each centre, east of the mountains and inside the province."""
    north = _reflect(random.normal(latitude, spread), 49.02, 59.98)
    east = random.normal(longitude, spread / np.cos(np.radians(latitude)))
    return north, _reflect(east, np.interp(north, *_WEST_EDGE), -110.02)


def _reflect(values: np.ndarray, low: np.ndarray | float, high: float) -> np.ndarray:
    return np.clip(high - np.abs(high - (low + np.abs(values - low))), low, high)


def complete_records(n: int, random: np.random.Generator) -> pd.DataFrame:
    """Locations and all 22 properties of `n` wells."""
    chosen = random.choice(len(pools()), n, p=pools()["share"])
    pool = {name: column.to_numpy()[chosen] for name, column in pools().items()}
    latitude, longitude = scatter(pool["latitude"], pool["longitude"], pool["spread"], random)
    age = np.clip(np.exp(5.55 + 0.3 * pool["era"] + random.normal(0, 0.45, n)), 14, 900).round()
    young, vertical_depth = -age_score(age), pool["depth"] * random.lognormal(0, 0.1, n)
    deep = np.log(vertical_depth / 1200) / 0.6
    horizontal = random.random(n) < expit(-3 + 1.6 * young + 0.4 * deep)
    deviated = horizontal | (random.random(n) < expit(-1.3 + 0.7 * young + 0.3 * deep))
    depth = (vertical_depth * (1 + 0.04 * deviated) + horizontal * random.uniform(600, 1800, n)).round()
    oil = random.random(n) < pool["oil"]
    status = np.digitize(random.logistic(-0.9 * young, 0.8), [-0.7, -0.3, 0.9, 1.9])
    months = np.maximum(age * random.beta(np.where(status < 2, 6, 1.3), 1.6), 1).round()
    idle = np.where(status >= 3, ((age - months) * random.uniform(0.1, 0.9, n)).round(), np.nan)
    rate = months * random.lognormal(0.45 * deep + 0.8 * horizontal, 0.9)
    crowding = 0.15 * pool["share"] * len(pools()) / pool["spread"] ** 1.5
    shoe = np.clip(vertical_depth**0.75 * random.lognormal(0.15 + 0.15 * young, 0.25), 30, 0.6 * depth)
    return pd.DataFrame(
        {
            "latitude": latitude.round(5),
            "longitude": longitude.round(5),
            "deviated": deviated,
            "horizontal": horizontal,
            "surface_casing_depth_m": shoe.round(),
            **_casing("surface", deep + horizontal, [-1.0, 0.9, 2.9], 0.3 * deep + 0.5 * young - 1, random),
            "production_casing_depth_m": (depth * random.beta(60, 0.6, n)).round(),
            **_casing("production", oil + 0.3 * deep, [0.0, 1.4], 0.9 * deep + 0.3 * young, random),
            "measured_depth_m": depth,
            "bottom_hole_temperature_c": (7 + 0.028 * vertical_depth * random.lognormal(0, 0.1, n)).round(),
            "formation": pd.Categorical.from_codes(pool["formation"], FORMATIONS),
            "licence_status": pd.Categorical.from_codes(status, _STATUSES),
            "age_months": age,
            "well_density": random.poisson(crowding * random.lognormal(0, 0.3, n)).astype(float),
            "abandonment_type": pd.Categorical.from_codes(
                np.where(status >= 3, np.digitize(random.normal(idle / 200), [1.0, 2.0]), -1), _PLUGS
            ),
            "months_since_abandonment": idle,
            "cumulative_gas_e3m3": (rate * np.where(oil, 8, 90) * random.lognormal(0, 0.5, n)).round(),
            "cumulative_oil_m3": (rate * oil * 45 * random.lognormal(0, 0.5, n)).round(),
            "cumulative_water_m3": (rate * np.where(oil, 70, 3) * random.lognormal(0, 1.1, n)).round(),
            "production_months": months,
        },
        copy=False,
    )


def age_score(months: np.ndarray) -> np.ndarray:
    """Age in standard deviations of its logarithm."""
    return (np.log(months) - 5.55) / 0.54


def with_gaps(records: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """The records as a regulator holds them: the older a well, the more is missing."""
    old, records = age_score(records["age_months"].to_numpy()), records.copy(deep=False)
    for names, odds, rise in _GAPS:
        lost = random.random(len(records)) < expit(odds + rise * old)
        for name in names:
            records[name] = records[name].mask(lost)
    return records


def _casing(
    name: str, width: np.ndarray, steps: list[float], strength: np.ndarray, random: np.random.Generator
) -> dict[str, object]:
    pipes, size = np.array(_PIPES[name]), np.digitize(random.normal(width, 0.6), steps)
    strength = random.normal(strength, 0.7)
    heavy = random.normal(strength, 1.0) > 0
    grade = np.digitize(strength, [-1.3, 0, 0.6, 1.4, 1.8])
    return {
        f"{name}_casing_size_mm": pipes[size, 0],
        f"{name}_casing_weight_kg_m": pipes[size, 1 + heavy],
        f"{name}_casing_grade": pd.Categorical.from_codes(grade, _GRADES),
    }


def _serious_if_it_leaks(records: pd.DataFrame) -> np.ndarray:
    """An invented law: old, deviated, crowded and gassy wells with short surface casing are the worst.

    As in the paper, 16% of leaks are serious, and the risk tells them from the rest with an AUC of 0.75.
    """
    old = age_score(records["age_months"].to_numpy())
    cover = np.log(records["surface_casing_depth_m"] / records["measured_depth_m"] ** 0.75).to_numpy()
    formations = stream(0, "formation effects").normal(0, 0.35, len(FORMATIONS))
    odds = (
        0.62 * old
        + 0.55 * records["deviated"].to_numpy()
        + 0.3 * (records["deviated"].to_numpy() & (old > 0))
        - 0.7 * cover
        + 0.3 * np.log(records["measured_depth_m"].to_numpy() / 1200)
        + 0.4 * (np.log1p(records["well_density"].to_numpy()) - 2)
        + 0.1 * (np.log1p(records["cumulative_gas_e3m3"].to_numpy()) - 8)
        + 0.3 * (records["licence_status"] == "Suspension").to_numpy()
        + formations[records["formation"].cat.codes]
    )
    return expit(odds - 2.285)


def _padded(numbers: pd.Series, width: int) -> pd.Series:
    return numbers.astype("int64[pyarrow]").astype("str").str.zfill(width)


def _dates(months_before: np.ndarray) -> np.ndarray:
    days = (months_before * _DAYS_A_MONTH).round().astype("timedelta64[D]")
    return (np.datetime64(AGES_AT) - days).astype("datetime64[s]")

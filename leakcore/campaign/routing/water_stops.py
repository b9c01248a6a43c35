"""The water sites that are worth a crew's stop, and what to sample at each."""

import pandas as pd

from leakcore.campaign.near_water import typed_samples, verdict_column
from leakcore.water import findings, statuses
from leakcore.water.sites import history_numbers, site_key

_WORTH_A_STOP = (findings.LIKELY, statuses.LIKELY, findings.POSSIBLY)
_COLUMNS = {
    **dict.fromkeys(("site_id", "site_key", "finding", "sample_for"), "str"),
    **dict.fromkeys(("latitude", "longitude"), "float"),
}
_AGAIN = "Measure dissolved methane again."


def sites_to_sample(samples: pd.DataFrame | None) -> pd.DataFrame:
    """The sites whose latest assessed sample shows signs of new gas, most urgent first.

    Each has `site_id`, `site_key`, `finding`, `sample_for`, `latitude` and `longitude`.
    """
    if samples is None or samples.empty:
        return pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
    verdicts = samples[verdict_column(samples)].astype("str").to_numpy()
    table = typed_samples(samples).assign(finding=verdicts)
    wanted = samples["measure_next"].astype("str").array if "measure_next" in samples else ""
    table = table.assign(sample_for=wanted, site=history_numbers(table), site_id=site_names(table))
    table[["latitude", "longitude"]] = table.groupby("site")[["latitude", "longitude"]].transform("first")
    assessed = table[table["finding"].notna() & (table["finding"] != findings.NOT_ASSESSED)]
    latest = assessed.sort_values("sample_date", ascending=False, kind="stable").drop_duplicates("site")
    sites = latest[latest["finding"].isin(_WORTH_A_STOP)].sort_index()
    sites = sites.sort_values("finding", key=lambda found: found.map(_WORTH_A_STOP.index), kind="stable")
    sites = sites.assign(
        site_key=site_key(sites["site_id"]), sample_for=sites["sample_for"].replace("", None).fillna(_AGAIN)
    )
    return sites[list(_COLUMNS)].astype(_COLUMNS)


def site_names(samples: pd.DataFrame) -> pd.Series:
    """A site without an ID goes by its sample's."""
    return samples["site_id"].replace("", None).fillna(samples["sample_id"])

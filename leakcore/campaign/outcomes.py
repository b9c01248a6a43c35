"""What came of the visits that were asked for, and how that compares with what was expected."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from leakcore.campaign.expected_finds import Finds, expected_finds
from leakcore.campaign.plan import Plan
from leakcore.tables.reading import counted
from leakcore.wells.events import among
from leakcore.wells.history import History
from leakcore.wells.reading.fields import LABELS, NO_LEAK, SERIOUS
from leakcore.wells.reading.labels import NO_ACCESS, NOT_FOUND
from leakcore.wells.splits import IF_IT_LEAKS

TO_DO, SAMPLED = "to do", "sampled"


def outcomes(known: History, asked: pd.DataFrame) -> pd.DataFrame:
    """The `result` and `test_date` of each visit, given its well's `key` and `since` when it is wanted.

    That is the well's first test to be reported from then on, as corrected, or else its last failed visit.
    A correction of an earlier test is no new one, and nor is an old test that a file of wells brings.
    """
    reports = known.reports[among(known.reports["well_key"], asked["key"].dropna())].set_index("id")
    told = reports["time"].reindex(reports["corrects"]).set_axis(reports.index).fillna(reports["time"])
    events = known.events[known.events["result"].isin([*LABELS, NO_ACCESS, NOT_FOUND])]
    events = events[events["event"].isin(reports.index)]
    first_told = told.groupby(reports["slot"]).transform("min")
    events = events.assign(told=first_told[events["event"]].to_numpy(), order=np.arange(len(events)))
    wanted = asked[["key", "since"]].astype({"key": "str", "since": "datetime64[us]"}).reset_index(drop=True)
    pairs = wanted.reset_index(names="row").merge(events, left_on="key", right_on="well_key")
    is_new = pairs["told"] >= pairs["since"]
    last_known = pairs["test_date"].where(~is_new).groupby(pairs["row"]).transform("max")
    # Test dates are local, and `since` is in UTC.
    is_recent = pairs["test_date"] >= pairs["since"].dt.normalize() - pd.Timedelta(days=1)
    pairs = pairs[is_new & (pairs["from_field"] | is_recent) & ~(pairs["test_date"] < last_known)]
    pairs, is_test = pairs.sort_values("order"), pairs["result"].isin(LABELS)
    first = pd.concat([pairs.loc[is_test], pairs.loc[~is_test].iloc[::-1]]).drop_duplicates("row")
    return first.set_index("row")[["result", "test_date"]].reindex(wanted.index).set_axis(asked.index)


@dataclass(frozen=True, eq=False)
class PlanProgress:
    """How far a plan has got. `visits` has each one's `result` and `test_date`, under the plan's index."""

    plan: Plan
    visits: pd.DataFrame
    sampled: pd.Series = field(default_factory=lambda: pd.Series(dtype="datetime64[s]"))
    """When each of the plan's water sites was sampled, if it has been."""

    @property
    def tested(self) -> int:
        return int(self.visits["result"].isin(LABELS).sum())

    @property
    def to_do(self) -> int:
        return int(self.visits["result"].isna().sum())

    @property
    def unreached(self) -> int:
        return len(self.visits) - self.tested - self.to_do

    @property
    def serious(self) -> int:
        return int((self.visits["result"] == SERIOUS).sum())

    @property
    def judged(self) -> pd.Series:
        """The tested wells that had a prediction. For "serious, if it leaks", only those that leaked."""
        results = self.visits["result"]
        spoken = results.isin(LABELS) & self.plan.wells["calibrated_probability"].notna()
        return spoken & (results != NO_LEAK) if self.plan.meaning == IF_IT_LEAKS else spoken

    @property
    def found(self) -> int:
        """The serious leaks among the `judged` wells."""
        return int((self.visits["result"][self.judged] == SERIOUS).sum())

    @property
    def expected(self) -> Finds | None:
        """How many the model expected among them, when the plan was made."""
        numbers = self.plan.wells.loc[self.judged, ["calibrated_probability", "calibrated_se"]]
        return expected_finds(*np.nan_to_num(numbers.to_numpy(float).T)) if len(numbers) else None

    def summary(self) -> list[str]:
        """The progress, and found against expected, as sentences."""
        unreached = f", {self.unreached:,} not reached" if self.unreached else ""
        said = [
            f"{self.tested:,} of {counted(len(self.visits), 'well')} tested{unreached}, {self.to_do:,} to do."
        ]
        if len(self.sampled):
            said.append(f"{self.sampled.count():,} of {counted(len(self.sampled), 'water site')} sampled.")
        if expected := self.expected:
            noun = "leaking well" if self.plan.meaning == IF_IT_LEAKS else "tested well"
            said.append(
                f"Among {counted(self.judged.sum(), noun)} with a prediction, {self.found:,} serious found "
                f"against {expected} expected."
            )
        if self.tested and (not expected or self.found != self.serious):
            said.append(f"{counted(self.serious, 'serious leak')} found in all.")
        return said

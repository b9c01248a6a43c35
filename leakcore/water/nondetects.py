"""A non-detect as an interval from zero to its reporting limit, in the light of a model's baseline."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leakcore.water.analytes import ANALYTES
from leakcore.water.features import Feature, measured


@dataclass(frozen=True, eq=False)
class LimitRange:
    """For each analyte, the reporting limits that leave a vote in doubt.

    A limit up to `floor` is as low as the baseline's values go, so it stands for the value. One above
    `ceiling` cannot tell high-methane water from low, and acts like a blank. Between them, the value lies
    anywhere from `floor` to the limit.
    """

    analytes: tuple[str, ...]
    floor: np.ndarray
    ceiling: np.ndarray

    def usable(self, samples: pd.DataFrame) -> pd.DataFrame:
        """The samples, with the non-detects that tell nothing left blank."""
        vague = self._limits(samples) > self.ceiling
        touched = np.flatnonzero(vague.any(axis=0))
        return samples.assign(
            **{self.analytes[at]: samples[self.analytes[at]].mask(vague[:, at]) for at in touched}
        )

    def widths(self, samples: pd.DataFrame) -> np.ndarray:
        """Samples by analytes: how far below its limit a value may lie, in natural logarithms."""
        # Rounding keeps a limit that equals the floor there, whatever unit the file was in.
        return np.nan_to_num(np.log(self._limits(samples) / self.floor).round(9).clip(min=0))

    def _limits(self, samples: pd.DataFrame) -> np.ndarray:
        limits = np.full((len(samples), len(self.analytes)), np.nan)
        for at, name in enumerate(self.analytes):
            if Feature((name,)).logarithmic:
                limits[:, at] = np.where(samples[ANALYTES[name].censored], measured(samples, name), np.nan)
        return limits


def detections(samples: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """These analytes, blank where they were not detected."""
    return pd.DataFrame({name: samples[name].mask(samples[f"{name}_censored"]) for name in names})

"""What a well model says of itself: its wells, its skill on held-out wells, and its cautions."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from leakcore.metrics import Estimate, percent, wilson
from leakcore.tables.reading import counted
from leakcore.wells.calibration import TIERS, tiers_of
from leakcore.wells.classifiers import MEMBERS, TrainSettings
from leakcore.wells.skill import Skill
from leakcore.wells.splits import IF_IT_LEAKS, TrainingSet

STARTER = "Built-in starter model"

UpdateMethod = Literal["pooled", "recalibrated", "alone"]


@dataclass(frozen=True)
class TierRate:
    """How many held-out `wells` fell in a tier, and how many of them were `serious`."""

    tier: str
    wells: int
    serious: int

    @property
    def rate(self) -> Estimate | None:
        """The hit rate, if any well fell in the tier."""
        low, high = wilson(self.serious, self.wells)
        return Estimate(self.serious / self.wells, float(low), float(high)) if self.wells else None

    def __str__(self) -> str:
        if (rate := self.rate) is None:
            return f"{self.tier}: no held-out well fell here"
        return (
            f"{self.tier}: {percent(rate.value)} serious ({percent(rate.low)} to {percent(rate.high)}), "
            f"{self.serious:,} of {self.wells:,}"
        )


def tier_rates(balanced: np.ndarray, wells: TrainingSet) -> tuple[TierRate, ...]:
    """Count wells by the tier of their mean out-of-fold prediction, each with its worst result."""
    numbers = wells.well_numbers
    tiers, serious = (
        tiers_of(np.bincount(numbers, balanced * wells.weights)),
        np.bincount(numbers, wells.serious) > 0,
    )
    return tuple(TierRate(t, int((tiers == t).sum()), int(serious[tiers == t].sum())) for t in TIERS)


@dataclass(frozen=True)
class Forward:
    """The `skill` on wells first tested after `day`, of a model that knew only the tests up to then."""

    day: str
    skill: Skill


@dataclass(frozen=True)
class FieldUpdate:
    """How a model took in field results: their `wells`, the `serious` ones, and how many it `expected`."""

    method: UpdateMethod
    wells: int
    serious: int
    expected: float | None = None
    outside: int = 0
    """Further results, which were not used because their wells are outside the model."""

    def __str__(self) -> str:
        found = f"{counted(self.wells, 'field result')}, {self.serious:,} serious"
        if self.method == "alone":
            return (
                f"Trained on {found}, and on nothing else. Wells unlike those visited have no calibrated "
                "probability."
            )
        kept = "The ranking is the earlier model's, and its" if self.method == "recalibrated" else "Its"
        unused = (
            f" Not used, as outside the model: {counted(self.outside, 'result')}." if self.outside else ""
        )
        return (
            f"Updated with {found}, where the training wells suggested {self.expected:,.1f}. {kept} "
            f"calibrated probabilities follow these results.{unused}"
        )


@dataclass(frozen=True)
class Card:
    """`auc` and `tiers` are out of fold. `age_auc` is that of testing the oldest first, given ages."""

    name: str
    source: str
    input_sha256: str
    synthetic: bool
    meaning: str
    settings: TrainSettings
    ratio: float
    wells: int
    serious: int
    auc: Estimate
    age_auc: Estimate | None
    tiers: tuple[TierRate, ...]
    no_leak: int
    unused: tuple[str, ...]
    """Which labelled rows were set aside, and why, and which cells could not be read."""
    uses: tuple[str, ...] = ()
    """The features beside the paper's properties."""
    questions: tuple[str, ...] = ()
    forward: Forward | None = None
    update: FieldUpdate | None = None

    @property
    def headline(self) -> tuple[Estimate, Estimate | None]:
        """The AUC to plan on, and that of age on the same wells: forward in time, if the tests had dates."""
        return (
            (self.forward.skill.auc, self.forward.skill.age_auc) if self.forward else (self.auc, self.age_auc)
        )

    @property
    def repeatable(self) -> bool:
        """Whether training on its file again would make a model like it. Field results alone would not."""
        return self.update is None or self.update.method == "pooled"

    @property
    def title(self) -> str:
        """The name as it appears beside scores."""
        return f"{self.name} (synthetic)" if self.synthetic and "synthetic" not in self.name else self.name

    def skill(self) -> str:
        """The AUC beside the age baseline, in a sentence or two."""
        auc, age_auc = self.headline
        text = f"AUC {auc} on held-out wells"
        if self.forward:
            text += f" first tested after {self.forward.day}"
        if age_auc is None:
            text += "; the file has no ages to compare with."
        elif auc.value <= age_auc.value:
            text += f"; age alone gives {age_auc}. The model does not beat testing the oldest first."
        else:
            text += f"; age alone gives {age_auc}."
        if auc.low <= 0.5:
            text += " It is not clearly better than chance."
        return f"{text} Random folds give {self.auc}." if self.forward else text

    def cautions(self) -> list[str]:
        """What must be said wherever this model's scores are read."""
        lines = list(self.questions)
        if self.synthetic:
            lines.append(
                "The training wells are synthetic: do not send crews by this model. Train on real tests."
            )
        if self.name.startswith(STARTER):
            lines.append(
                "The starter model knows one small area. Train on your own test history for a list that fits "
                "your wells."
            )
        return lines

    def summary(self) -> list[str]:
        """The card as lines of text."""
        members = ", ".join(MEMBERS[member] for member in self.settings.members)
        if_it_leaks = self.meaning == IF_IT_LEAKS
        of = "a well's leak is serious, if it leaks" if if_it_leaks else "a well has a serious leak"
        no_leak = f", {self.no_leak:,} with no leak" if self.no_leak else ""
        return [
            f"Model: {self.title}",
            f"Trained on {self.wells:,} tested wells, {self.serious:,} serious{no_leak}, from {self.source}",
            *([str(self.update)] if self.update else []),
            *([f"Also uses: {'; '.join(self.uses)}"] if self.uses else []),
            *self.unused,
            *self.cautions(),
            f"Gives the probability that {of}",
            f"Vote: {members}; resampled to {self.ratio:g} serious for each other well",
            self.skill(),
            "Held-out hit rate by tier:",
            *(f"  {tier}" for tier in self.tiers),
        ]

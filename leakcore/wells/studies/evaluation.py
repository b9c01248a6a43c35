"""Every study of one file, run and stored together, and what they found in plain words."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.metrics import signed
from leakcore.progress import Progress, portion, silent
from leakcore.store.serialization import from_plain, to_plain
from leakcore.tables.reading import Reading
from leakcore.wells.classifiers import MEMBERS, TrainSettings
from leakcore.wells.skill import Skill
from leakcore.wells.splits import split
from leakcore.wells.studies.classifiers import Choices, ClassifierStudy, compare_choices, compare_classifiers
from leakcore.wells.studies.importance import Importance, study_importance
from leakcore.wells.studies.imputation import ImputationStudy, study_imputation
from leakcore.wells.studies.measures import STORED_COUNTS, Reliability, SplitStudy, study_split
from leakcore.wells.studies.resampling import Sweep, compare_dropping, sweep_ratios
from leakcore.wells.studies.validation import (
    Transfer,
    Validation,
    validate,
    validate_by_region,
    validate_forward,
)
from leakcore.wells.training import chosen_ratio, training_wells

_NOTABLE_LOSS = 0.03

FORMAT_VERSION = 1
_STAGES = {
    "ratio": 3,
    "validation": 5,
    "by region": 3,
    "forward": 1,
    "choices": 9,
    "classifiers": 36,
    "sweep": 18,
    "dropping": 4,
    "importance": 21,
}
"""About what percentage of the time each takes."""


@dataclass(frozen=True)
class Finding:
    """A sentence or two, and whether they speak for the model or against it."""

    text: str
    tone: Literal["plain", "good", "warning"] = "plain"

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Evaluation:
    """The studies of the model that `settings` give on the file `source`, as `evaluate` returns them."""

    source: str
    input_sha256: str
    synthetic: bool
    meaning: str
    settings: TrainSettings
    ratio: float
    split: SplitStudy
    imputation: ImputationStudy
    validation: Validation
    by_region: Transfer
    forward: Transfer
    choices: Choices
    classifiers: ClassifierStudy
    sweep: Sweep
    dropping: Annotated[pd.DataFrame | None, STORED_COUNTS]
    importance: Importance

    def findings(self) -> list[Finding]:
        """What an analyst should know before trusting the model, most important first."""
        return [
            *on_transfer(self.forward, "On later tests", self.validation.skill),
            *on_skill(self.validation.skill),
            *on_transfer(self.by_region, "In a region it has not seen", self.validation.skill),
            on_reliability(self.validation.reliability),
            *on_choices(self.choices, self.ratio, self._better_ratio()),
        ]

    def better_settings(self) -> TrainSettings | None:
        """What to retrain with, if another choice wins by more than its noise."""
        if winner := self.choices.winner:
            return replace(self.settings, members=winner.members, ratio=None)
        better = replace(self.settings, ratio=self._better_ratio())
        return better if self.choices.unbalanced and better != self.settings else None

    def _better_ratio(self) -> float | None:
        """The sweep's crossing point, if moving towards it would close the gap between the two rates."""
        crossing = self.sweep.crossing
        return crossing if crossing and (crossing - self.ratio) * self.choices.imbalance.value < 0 else None

    def to_bytes(self) -> bytes:
        """The studies as JSON, which `load_evaluation` opens."""
        return json.dumps({"format": FORMAT_VERSION, "studies": to_plain(self)}).encode()


def evaluate(
    reading: Reading, settings: TrainSettings | None = None, *, progress: Progress = silent
) -> Evaluation:
    """Run every study on the labelled wells of a file.

    Whatever could guide a choice (the ratio, hyperparameters, members, features) leaves the test set out.

    Parameters
    ----------
    reading, settings, progress
        As in `train`.

    Examples
    --------
    It fits hundreds of classifiers, so it takes far longer than training::

        for finding in evaluate(read_wells("demo/tested_wells.csv")).findings():
            print(finding)
    """
    settings = settings or TrainSettings()
    wells, members, seed = training_wells(reading, settings), settings.members, settings.seed
    training_rows, validation_rows, _ = split(wells, seed)
    training, not_test = wells.take(training_rows), wells.take(np.union1d(training_rows, validation_rows))
    ends = np.cumsum([0, *_STAGES.values()]) / sum(_STAGES.values())
    bars = {name: portion(progress, *ends[place : place + 2].tolist()) for place, name in enumerate(_STAGES)}
    ratio = chosen_ratio(wells, settings, bars["ratio"])
    return Evaluation(
        source=reading.name,
        input_sha256=reading.sha256,
        synthetic=reading.synthetic,
        meaning=wells.meaning,
        settings=settings,
        ratio=ratio,
        split=study_split(wells, seed),
        imputation=study_imputation(training, seed),
        validation=validate(wells, members, ratio, seed, bars["validation"]),
        by_region=validate_by_region(wells, members, ratio, seed, bars["by region"]),
        forward=validate_forward(wells, reading.data.get("test_date"), members, ratio, seed, bars["forward"]),
        choices=compare_choices(not_test, members, ratio, seed, bars["choices"]),
        classifiers=compare_classifiers(wells, members, ratio, seed, bars["classifiers"]),
        sweep=sweep_ratios(training, members, seed, bars["sweep"]),
        dropping=compare_dropping(training, members, ratio, seed, bars["dropping"]),
        importance=study_importance(not_test, members, ratio, seed, bars["importance"]),
    )


def load_evaluation(data: bytes) -> Evaluation:
    """Open what `Evaluation.to_bytes` wrote, in this or any earlier version."""
    try:
        document = json.loads(data)
        if document["format"] <= FORMAT_VERSION:
            return from_plain(Evaluation, document["studies"])
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise LeakcoreError("The saved studies are damaged. Run them again.") from error
    raise LeakcoreError("The studies were saved by a newer leakcore. Upgrade it, or run them again.")


def named(members: Sequence[str]) -> str:
    """The members of a vote, in words."""
    return " + ".join(MEMBERS[member] for member in members)


def on_skill(skill: Skill) -> list[Finding]:
    """Whether the model beats chance, and whether it beats age."""
    found = []
    if skill.auc.low <= 0.5:
        verdict = "The model is not clearly better than picking wells at random"
        found.append(Finding(f"{verdict}: AUC {skill.auc}, where chance is 0.50.", "warning"))
    if skill.over_age is None:
        text = f"AUC {skill.auc} on held-out wells. The file has no ages to compare it with."
        return [*found, Finding(text)]
    against = f"AUC {skill.auc} against {skill.age_auc} for age alone"
    figures = f"{against}, a difference of {signed(skill.over_age)}."
    if skill.over_age.low > 0:
        return [*found, Finding(f"The model beats testing the oldest wells first: {figures}", "good")]
    if skill.over_age.high < 0:
        verdict = "The model does not beat age. Testing the oldest wells first finds more"
    elif skill.over_age.value <= 0:
        verdict = "The model does not beat age. Testing the oldest wells first does as well"
    else:
        verdict = (
            "The model does not clearly beat age. Its lead over testing the oldest wells first may be chance"
        )
    return [*found, Finding(f"{verdict}: {figures}", "warning")]


def on_transfer(transfer: Transfer, where: str, usual: Skill) -> list[Finding]:
    """How much skill is left on wells from elsewhere or later. Nothing if that could not be tried."""
    if (skill := transfer.skill) is None:
        return []
    age = f"; age alone gives {skill.age_auc.value:.2f} there" if skill.age_auc else ""
    figures = f"{where}, its AUC is {skill.auc}, against {usual.auc.value:.2f} on random folds{age}."
    if skill.auc.low <= 0.5:
        return [Finding(f"{figures} That is not clearly better than chance.", "warning")]
    if usual.auc.value - skill.auc.value > _NOTABLE_LOSS:
        return [Finding(f"{figures} Plan on the lower figure for such wells.", "warning")]
    ahead = skill.over_age is None or skill.over_age.low > 0
    return [Finding(f"{figures} Little or no skill is lost.", "good" if ahead else "plain")]


def on_reliability(reliability: Reliability) -> Finding:
    """Whether the calibrated probabilities can be taken at their word."""
    bins = reliability.bins
    miscalibrated = int((~bins["calibrated"].between(bins["low"], bins["high"])).sum())
    text = (
        f"Calibrated probabilities are off by {100 * reliability.error:.1f} percentage points on average, "
        f"over {len(bins)} equal groups of wells"
    )
    # With 95% intervals, one group in ten strays by chance about every other time.
    if miscalibrated > 1 and reliability.error > 0.02:
        return Finding(f"{text}; {miscalibrated} groups are further off than chance explains.", "warning")
    if reliability.improvement.low <= 0:
        return Finding(f"{text}. They are not clearly better than giving every well the same probability.")
    return Finding(f"{text}.", "good")


def on_choices(choices: Choices, ratio: float, crossing: float | None) -> list[Finding]:
    """Whether another choice wins by more than its noise."""
    found = []
    if winner := choices.winner:
        text = (
            f"Another vote wins by more than its noise: {named(winner.members)} gains {signed(winner.gain)} "
            "in AUC on the same folds. Consider retraining with it."
        )
        found.append(Finding(text, "warning"))
    if choices.unbalanced:
        side, way = ("above", "lower") if choices.imbalance.value > 0 else ("below", "higher")
        remedy = f"They meet near {crossing:g}." if crossing else f"They meet at a {way} ratio."
        gap = f"At a ratio of {ratio:g}, sensitivity is {abs(choices.imbalance.value):.2f} {side} specificity"
        text = f"{gap}. {remedy} The ratio moves the tiers far more than the ranking."
        found.append(Finding(text, "warning"))
    settled = "No other member or pair of members, and no other ratio, wins by more than its noise."
    return found or [Finding(settled, "good")]

"""A trained well model: its card, its file, and the starter model that ships with leakcore.

To rebuild the starter model: `python -m leakcore.wells.model alberta_tested_wells.csv`.
"""

import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from leakcore.impute.copula import Copula
from leakcore.metrics import Estimate, percent, wilson
from leakcore.store.model_file import Arrays, pack_model, unpack_model
from leakcore.store.serialization import from_plain, to_plain
from leakcore.tables.writing import write_atomically
from leakcore.wells.calibration import TIERS, Calibration, tiers_of
from leakcore.wells.classifiers import MEMBERS, TrainSettings
from leakcore.wells.domain import Domain
from leakcore.wells.ensemble import Vote
from leakcore.wells.features import Feature
from leakcore.wells.preprocessing import Encoding, KnownLeaks, Preparation
from leakcore.wells.splits import IF_IT_LEAKS

STARTER = "Built-in starter model"

KIND = "wells"

PATH = Path(__file__).with_name("builtin.model")
SOURCE = "a strip of western Alberta, published by Rezvandehy and Mayer (2023)"
_KNOTS = 24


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


def tier_rates(balanced: np.ndarray, serious: np.ndarray) -> tuple[TierRate, ...]:
    """Count out-of-fold predictions by tier."""
    tiers = tiers_of(balanced)
    return tuple(TierRate(t, int((tiers == t).sum()), int(serious[tiers == t].sum())) for t in TIERS)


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
    """Which labelled rows were set aside, and why."""

    @property
    def title(self) -> str:
        """The name as it appears beside scores."""
        return f"{self.name} (synthetic)" if self.synthetic and "synthetic" not in self.name else self.name

    def skill(self) -> str:
        """The AUC beside the age baseline, in a sentence or two."""
        text = f"AUC {self.auc} on held-out wells"
        if self.age_auc is None:
            text += "; the file has no ages to compare with."
        elif self.auc.value <= self.age_auc.value:
            text += f"; age alone gives {self.age_auc}. The model does not beat testing the oldest first."
        else:
            text += f"; age alone gives {self.age_auc}."
        return text + (" It is not clearly better than chance." if self.auc.low <= 0.5 else "")

    def cautions(self) -> list[str]:
        """What must be said wherever this model's scores are read."""
        lines = []
        if self.synthetic:
            lines.append("The training wells are synthetic: do not send crews by this model.")
        if self.name == STARTER:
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
            *self.unused,
            *self.cautions(),
            f"Gives the probability that {of}",
            f"Vote: {members}; resampled to {self.ratio:g} serious for each other well",
            self.skill(),
            "Held-out hit rate by tier:",
            *(f"  {tier}" for tier in self.tiers),
        ]


@dataclass(frozen=True)
class WellModel:
    """Everything needed to score wells. `train` makes one, and `save` writes it."""

    card: Card
    preparation: Preparation
    vote: Vote
    calibration: Calibration
    domain: Domain

    @property
    def features(self) -> tuple[Feature, ...]:
        """What the model looks at."""
        return self.preparation.features

    def to_bytes(self) -> bytes:
        """The model file's contents."""
        description = {
            "card": to_plain(self.card),
            "features": to_plain(self.features),
            "encodings": {name: to_plain(each) for name, each in self.preparation.encodings.items()},
            "calibration": to_plain(self.calibration),
            "domain": to_plain(self.domain),
        }
        parts = {"imputer": self.preparation.copula.to_arrays(), "vote": self.vote.to_arrays()}
        if (leaks := self.preparation.leaks) is not None:
            parts["leaks"] = {"keys": leaks.keys, "places": leaks.places}
        arrays = {f"{part}/{name}": array for part, own in parts.items() for name, array in own.items()}
        return pack_model(KIND, description, arrays)

    def save(self, path: str | Path) -> None:
        """Write the model file."""
        write_atomically(Path(path), self.to_bytes())


def load_model(source: str | Path | bytes) -> WellModel:
    """Open a model file as a `WellModel`. Nothing in the file can run code.

    Parameters
    ----------
    source : str, Path or bytes
        What `WellModel.save` or `to_bytes` wrote, in this or any earlier version.

    Examples
    --------
    >>> load_model(builtin_model().to_bytes()).card.wells
    499
    """
    return unpack_model(source, KIND, _build)


def _build(description: dict[str, Any], arrays: Arrays) -> WellModel:
    def part(name: str) -> dict[str, np.ndarray]:
        return {key.removeprefix(f"{name}/"): arrays[key] for key in arrays if key.startswith(f"{name}/")}

    features = from_plain(tuple[Feature, ...], description["features"])
    stored = description["encodings"]
    encodings = {f.name: from_plain(Encoding, stored[f.name]) for f in features if f.categorical}
    leaks = KnownLeaks(arrays["leaks/keys"], arrays["leaks/places"]) if part("leaks") else None
    copula, domain = Copula.from_arrays(part("imputer")), from_plain(Domain, description["domain"])
    calibration = from_plain(Calibration, description["calibration"])
    if (
        not len(features) == len(copula.columns) == len(domain.limits)
        or any(len(each.categories) != len(each.rates) for each in encodings.values())
        or (leaks is not None and leaks.places.shape != (len(leaks.keys), 2))
        or np.shape(calibration.covariance) != (3, 3)
    ):
        raise ValueError("the model's parts do not fit together")
    preparation = Preparation(features, encodings, leaks, copula)
    vote = Vote.from_arrays(part("vote"), len(features))
    return WellModel(from_plain(Card, description["card"]), preparation, vote, calibration, domain)


@cache
def builtin_model() -> WellModel:
    """The `WellModel` that is used when no other is given. It knows one strip of western Alberta."""
    return load_model(PATH)


def rebuild(source: str | Path) -> WellModel:
    """Train the starter model from the published table. Training imports this module, so it loads late."""
    from leakcore.wells.reading import read_wells
    from leakcore.wells.training import TrainSettings, train

    model = train(read_wells(source), TrainSettings(members=("logistic",)), name=STARTER, knots=_KNOTS)
    return replace(model, card=replace(model.card, source=SOURCE))


if __name__ == "__main__":
    rebuild(sys.argv[1]).save(PATH)

"""A trained well model: its parts, its file, and the starter model that ships with leakcore.

To rebuild the starter model: `python -m leakcore.wells.model alberta_tested_wells.csv`.
"""

import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from leakcore.impute.copula import Copula
from leakcore.store.model_file import Arrays, pack_model, unpack_model
from leakcore.store.serialization import from_plain, to_plain
from leakcore.tables.writing import write_atomically
from leakcore.wells.calibration import Calibration
from leakcore.wells.card import STARTER, Card, TierRate
from leakcore.wells.domain import Domain
from leakcore.wells.ensemble import Vote
from leakcore.wells.features import AGE, BLANKS, CONTEXT, Feature, unit_of
from leakcore.wells.preprocessing import Encoding, KnownLeaks, Preparation
from leakcore.wells.target_leakage import Baseline

__all__ = ["KIND", "Card", "TierRate", "WellModel", "builtin_model", "load_model"]

KIND = "wells"

PATH = Path(__file__).with_name("builtin.model")
SOURCE = "a strip of western Alberta, published by Rezvandehy and Mayer (2023)"
_KNOTS = 24


@dataclass(frozen=True)
class WellModel:
    """Everything needed to score wells. `train` makes one, and `save` writes it."""

    card: Card
    preparation: Preparation
    vote: Vote
    calibration: Calibration
    domain: Domain
    baselines: tuple[Baseline, ...] = ()
    first_calibration: Calibration | None = None
    """The calibration before field results moved it, so that no result is counted twice."""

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
            "common_draws": self.preparation.common_draws,
            "baselines": to_plain(self.baselines),
            "first_calibration": to_plain(self.first_calibration),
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
    return unpack_model(source, KIND, _build, {1: _from_format_1})


def _from_format_1(description: dict[str, Any]) -> dict[str, Any]:
    """State what format 1 took for granted, so that its models give the scores that they always gave."""
    features = [dict(feature) for feature in description["features"]]
    for feature in features:
        if feature["requested"] and feature["categorical"]:
            feature["verbatim"] = True
        elif feature["requested"]:
            feature["unit"] = unit_of(feature["name"])
        elif feature["name"] in (AGE, "months_since_abandonment"):
            feature["counted_to"] = "2022-01-01"
    calibration = description["calibration"] | {"of_means": True}
    return description | {
        "features": features,
        "calibration": calibration,
        "common_draws": False,
        "baselines": [],
        "first_calibration": None,
    }


def _build(description: dict[str, Any], arrays: Arrays) -> WellModel:
    def part(name: str) -> dict[str, np.ndarray]:
        return {key.removeprefix(f"{name}/"): arrays[key] for key in arrays if key.startswith(f"{name}/")}

    features = from_plain(tuple[Feature, ...], description["features"])
    stored = description["encodings"]
    encodings = {f.name: from_plain(Encoding, stored[f.name]) for f in features if f.categorical}
    leaks = KnownLeaks(arrays["leaks/keys"], arrays["leaks/places"]) if part("leaks") else None
    copula, domain = Copula.from_arrays(part("imputer")), from_plain(Domain, description["domain"])
    calibration = from_plain(Calibration, description["calibration"])
    baselines = from_plain(tuple[Baseline, ...], description["baselines"])
    first = from_plain(Calibration | None, description["first_calibration"])
    flags = [bool(feature.blank_of) for feature in features]
    if (
        not len(features) == len(copula.columns) == len(domain.limits)
        or any(len(each.categories) != len(each.rates) for each in encodings.values())
        or (leaks is not None and leaks.places.shape != (len(leaks.keys), 2))
        or np.shape(calibration.covariance) != (3, 3)
        or flags != sorted(flags)
        or not {feature.blank_of for feature in features} <= {"", *(feature.name for feature in features)}
        or not all(0 <= each.place < len(features) for each in baselines)
        or (domain.likeness is not None and len(domain.likeness.slopes) != len(features))
    ):
        raise ValueError("the model's parts do not fit together")
    preparation = Preparation(features, encodings, leaks, copula, bool(description["common_draws"]))
    vote = Vote.from_arrays(part("vote"), len(features))
    return WellModel(
        from_plain(Card, description["card"]), preparation, vote, calibration, domain, baselines, first
    )


@cache
def builtin_model() -> WellModel:
    """The `WellModel` that is used when no other is given. It knows one strip of western Alberta."""
    return load_model(PATH)


def rebuild(source: str | Path) -> WellModel:
    """Train the starter model from the published table. Training imports this module, so it loads late."""
    from leakcore.wells.reading import read_wells
    from leakcore.wells.training import TrainSettings, train

    # Who held a well, where it lay and what was recorded of it in that strip say nothing of other places.
    settings = TrainSettings(members=("logistic",), without=(*CONTEXT, BLANKS))
    model = train(read_wells(source), settings, name=STARTER, knots=_KNOTS)
    return replace(model, card=replace(model.card, source=SOURCE))


if __name__ == "__main__":
    rebuild(sys.argv[1]).save(PATH)

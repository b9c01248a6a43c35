"""The model that ships with leakcore, and how to rebuild it:

    python -m leakcore.water.builtin FOLDER

FOLDER holds washington_county_pa.csv, which trains it, and paradise_road_and_salt_spring.csv, which only
checks it.
"""

import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from leakcore.water.model import WaterModel, load_model

PATH = Path(__file__).with_name("builtin.model")
NAME = "Built-in (Washington County, PA)"
SOURCE = "Washington County, Pennsylvania (Shale Network, doi:10.26208/DT5Y-5B37)"


@cache
def builtin_model() -> WaterModel:
    """The `WaterModel` that is used when no other is given.

    >>> builtin_model().card.name
    'Built-in (Washington County, PA)'
    """
    return load_model(PATH)


def rebuild(folder: str | Path) -> WaterModel:
    """Train the built-in model afresh, and record its votes on the samples of Llewellyn et al. (2015)."""
    from leakcore.water.reading import read_samples
    from leakcore.water.statuses import methane_classes
    from leakcore.water.training import known_samples, train

    model = train(read_samples(Path(folder, "washington_county_pa.csv")), name=NAME)
    published = read_samples(Path(folder, "paradise_road_and_salt_spring.csv")).data
    known = known_samples(model.ensemble, published[methane_classes(published)[1]])
    card = replace(model.card, source=SOURCE, validation=replace(model.card.validation, known=known))
    return replace(model, card=card)


if __name__ == "__main__":
    rebuild(sys.argv[1]).save(PATH)

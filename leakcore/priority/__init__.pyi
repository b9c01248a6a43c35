from .criteria import Criterion
from .ranking import rank_wells
from .recipes import Recipe, presets

__all__ = ["Criterion", "Recipe", "presets", "rank_wells"]

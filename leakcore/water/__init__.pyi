from .builtin import builtin_model
from .ensemble import feature_frequency, pair_votes, ranked_pairs, weight_sensitivity
from .model import TrainSettings, WaterModel, load_model
from .proximity import near_wells
from .quality import charge_balance
from .reading import read_samples
from .regions import fisher_p, flagged_rates, groupings
from .scoring import score
from .thresholds import Thresholds
from .training import train

__all__ = [
    "Thresholds",
    "TrainSettings",
    "WaterModel",
    "builtin_model",
    "charge_balance",
    "feature_frequency",
    "fisher_p",
    "flagged_rates",
    "groupings",
    "load_model",
    "near_wells",
    "pair_votes",
    "ranked_pairs",
    "read_samples",
    "score",
    "train",
    "weight_sensitivity",
]

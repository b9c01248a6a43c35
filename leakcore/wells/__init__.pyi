from . import history, studies
from .classifiers import TrainSettings
from .explanation import Explanation, explain
from .model import WellModel, builtin_model, load_model
from .offers import Offer, offer_columns
from .reading import read_wells
from .scoring import Scores, Unscorable, score, score_wells
from .studies.evaluation import evaluate
from .training import train, training_wells
from .updating import update

__all__ = [
    "Explanation",
    "Offer",
    "Scores",
    "TrainSettings",
    "Unscorable",
    "WellModel",
    "builtin_model",
    "evaluate",
    "explain",
    "history",
    "load_model",
    "offer_columns",
    "read_wells",
    "score",
    "score_wells",
    "studies",
    "train",
    "training_wells",
    "update",
]

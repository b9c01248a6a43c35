from .classifiers import TrainSettings
from .explanation import Explanation, explain
from .model import WellModel, builtin_model, load_model
from .reading import read_wells
from .scoring import Scores, score, score_wells
from .studies.evaluation import evaluate
from .training import train, training_wells

__all__ = [
    "Explanation",
    "Scores",
    "TrainSettings",
    "WellModel",
    "builtin_model",
    "evaluate",
    "explain",
    "load_model",
    "read_wells",
    "score",
    "score_wells",
    "train",
    "training_wells",
]

from .classifiers import compare_choices, compare_classifiers
from .evaluation import Evaluation, evaluate, load_evaluation
from .importance import study_importance
from .imputation import study_imputation
from .measures import study_split
from .resampling import compare_dropping, sweep_ratios
from .validation import validate, validate_by_region, validate_forward

__all__ = [
    "Evaluation",
    "compare_choices",
    "compare_classifiers",
    "compare_dropping",
    "evaluate",
    "load_evaluation",
    "study_importance",
    "study_imputation",
    "study_split",
    "sweep_ratios",
    "validate",
    "validate_by_region",
    "validate_forward",
]

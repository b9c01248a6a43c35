from .correlated import correlated_table
from .water import synthetic_samples
from .wells import synthetic_wells

__all__ = ["correlated_table", "synthetic_samples", "synthetic_wells"]

from .completion import complete_table
from .copula import Copula
from .imputer import LUImputer

__all__ = ["Copula", "LUImputer", "complete_table"]

"""The dashboard's widgets and page parts, and the figures and reports that work without it."""

from leakcore import ASSETS, HOME

__all__ = ["ASSETS", "HOME"]

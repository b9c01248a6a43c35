"""Rank wells by their risk of a serious leak, and screen groundwater for anomalous methane."""

from pathlib import Path

from leakcore.errors import LeakcoreError

__all__ = ["LeakcoreError", "__version__"]
__version__ = "0.1.0"

_PACKAGE = Path(__file__).resolve().parent
HOME = _PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent
"""Where app.py, the pages and the assets are: inside the package in a wheel, beside it in a checkout."""
ASSETS = HOME / "assets"

"""Rank wells by a policy: weighted criteria that need no test results. A priority is never a probability."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

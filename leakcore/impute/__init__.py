"""Fill the gaps of any numeric table by LU simulation in normal-score space."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

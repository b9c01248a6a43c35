"""Screen groundwater samples for methane that is likely new (Wen et al. 2021)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""The studies of Rezvandehy and Mayer (2023), and the checks that the paper lacks."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
